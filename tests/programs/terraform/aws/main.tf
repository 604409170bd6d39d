locals {
  tags = { team = "data" }
}

provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test-secret-key"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  s3_use_path_style           = true
}

variable "west" {
  default = "us-west-2"
}

provider "aws" {
  alias                       = "west"
  region                      = var.west
  access_key                  = "test"
  secret_key                  = "test-secret-key"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}

provider "aws" {
  alias                       = "europe"
  region                      = "eu-west-1"
  access_key                  = "test"
  secret_key                  = "test-secret-key"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true

  default_tags {
    tags = local.tags
  }
}

module "east" {
  source = "./network"
  name   = "adopted-east"
  cidr   = "10.71.0.0/16"
  zones  = ["us-east-1a", "us-east-1b"]
}

module "west" {
  source    = "./network"
  providers = { aws = aws.west }
  name      = "adopted-west"
  cidr      = "10.72.0.0/16"
  zones     = ["us-west-2a", "us-west-2b"]
}

module "store" {
  source   = "./bucket"
  for_each = toset(["logs", "assets", "backups"])
  name     = "adopted-${each.key}"
}

resource "aws_cloudwatch_log_group" "jobs" {
  provider          = aws.europe
  name              = "/adopted/jobs"
  retention_in_days = 7
}

resource "aws_cloudwatch_log_stream" "jobs" {
  provider       = aws.europe
  name           = "main"
  log_group_name = aws_cloudwatch_log_group.jobs.name
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "worker" {
  name_prefix        = "adopted-worker-"
  description        = "first edition"
  assume_role_policy = data.aws_iam_policy_document.trust.json
}

resource "aws_iam_policy" "read" {
  name = "adopted-read"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "s3:GetObject"
      Resource = [for store in module.store : "${store.arn}/$${aws:username}/*"]
    }]
  })
}

resource "aws_iam_role_policy_attachment" "read" {
  role       = aws_iam_role.worker.name
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_iam_user" "deploy" {
  name = "adopted-deploy"

  lifecycle {
    ignore_changes = all
  }
}

resource "aws_iam_access_key" "deploy" {
  user = aws_iam_user.deploy.name
}

resource "aws_ssm_parameter" "key" {
  name  = "/adopted/key"
  type  = "SecureString"
  value = aws_iam_access_key.deploy.secret
}

resource "aws_dynamodb_table" "locks" {
  name         = "adopted-locks"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"

  attribute {
    name = "id"
    type = "S"
  }

  lifecycle {
    prevent_destroy = true
  }
}
