# Keys, passwords and generated names, none of which an ID can import.

variable "api_token" {
  default   = "token-from-a-variable"
  sensitive = true
}

resource "random_pet" "host" {
  for_each = toset(["web", "db.internal", "80", "\"); $${x}"])
  prefix   = each.key
}

resource "random_password" "admin" {
  length  = 24
  special = false

  lifecycle {
    ignore_changes = [length, keepers["a.b"]]
  }
}

resource "random_id" "suffix" {
  count       = 2
  byte_length = 4
}

resource "tls_private_key" "ca" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

resource "tls_self_signed_cert" "ca" {
  private_key_pem       = tls_private_key.ca.private_key_pem
  validity_period_hours = 1000
  is_ca_certificate     = true
  allowed_uses          = ["cert_signing"]

  subject {
    common_name = random_pet.host["web"].id
  }
}

resource "local_file" "certificate" {
  filename = abspath("${path.root}/../files/ca.pem")
  content  = tls_self_signed_cert.ca.cert_pem
}

resource "local_file" "connection" {
  filename = abspath("${path.root}/../files/connection")
  content  = "postgres://admin:${nonsensitive(random_password.admin.result)}@db/app\n"
}

resource "local_sensitive_file" "token" {
  filename = abspath("${path.root}/../files/token")
  content  = "${var.api_token}\n"
}

resource "local_file" "script" {
  count    = 2
  filename = abspath("${path.root}/../files/${random_id.suffix[count.index].hex}.sh")
  content  = "echo $$ $${HOME} %%{x} \"\\n\" é\ttrue: [1]\r\n"
}

resource "local_file" "note" {
  filename = abspath("${path.root}/../files/note")
  content  = "first edition"
}

resource "terraform_data" "marker" {}

output "host" {
  value = { name = random_pet.host["web"].id, ports = [80, 443] }
}

output "password" {
  value     = random_password.admin.result
  sensitive = true
}
