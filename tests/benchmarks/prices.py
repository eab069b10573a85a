"""AWS's list prices in us-east-1, in dollars, with no free tier."""

EACH = {
    "Lambda requests": 0.20e-6,
    "Lambda GB-s": 13.33e-6,  # arm64
    "SQS requests": 0.40e-6,
    "S3 PUTs": 5e-6,  # a listing costs the same, and a delete nothing
    "S3 GETs": 0.40e-6,
    "write units": 0.625e-6,
    "read units": 0.125e-6,
    "API requests": 3.50e-6,  # API Gateway's REST APIs
    "log GB": 0.50,
}
GB_MONTH = {
    "bucket": 0.023,
    "table": 0.25 + 0.20,  # with point-in-time recovery
    "volume": 0.122,  # gp3, under OpenSearch
}
NODE_HOUR = {"t3.small.search": 0.036, "m6g.large.search": 0.128, "r6g.large.search": 0.167}
ALARM_MONTH = 0.10
METRIC_MONTH = 0.30
DASHBOARD_MONTH = 3.00
HOURS_A_MONTH = 730


def dollars(used) -> float:
    """`used` is counted by (what is billed, what for)."""
    return sum(EACH[what] * amount for (what, _), amount in used.items())
