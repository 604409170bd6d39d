# Lambda code and S3 objects from Pulumi's assets and archives:
#   pulumi package add ferrospan hashicorp/aws 6.46.0 -- --mapping aws-assets.yaml
resources:
  aws_lambda_function:
    assets:
      filename: {as: path, hash: {source_code_hash: base64sha256}}
  aws_lambda_layer_version:
    assets:
      filename: {as: path, hash: {source_code_hash: base64sha256}}
  aws_s3_object:
    assets:
      source: {as: path, hash: {source_hash: sha256}}
      content: {as: text}
      content_base64: {as: base64}
