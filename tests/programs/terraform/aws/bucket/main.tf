variable "name" {}

resource "aws_s3_bucket" "this" {
  bucket        = var.name
  force_destroy = true
}

resource "aws_s3_bucket_versioning" "this" {
  bucket = aws_s3_bucket.this.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_public_access_block" "this" {
  bucket            = aws_s3_bucket.this.id
  block_public_acls = true
}

resource "aws_s3_object" "marker" {
  bucket     = aws_s3_bucket.this.id
  key        = "marker"
  content    = "kept"
  depends_on = [aws_s3_bucket_versioning.this]
}

output "arn" {
  value = aws_s3_bucket.this.arn
}
