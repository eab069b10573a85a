"""What stands in for AWS on one machine: OpenSearch, Lambda, the schedules, API Gateway."""
