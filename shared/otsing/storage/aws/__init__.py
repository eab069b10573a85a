"""The stores on DynamoDB, SQS and S3. Any number of threads and processes may share them."""
