variable "address" {}

provider "vault" {
  address          = var.address
  token            = "root-token"
  skip_child_token = true
}

resource "vault_mount" "apps" {
  path    = "apps"
  type    = "kv"
  options = { version = "2" }
}

resource "vault_policy" "reader" {
  for_each = toset(["web", "db"])
  name     = "${each.key}-reader"
  policy   = <<-EOT
    path "${vault_mount.apps.path}/data/${each.key}/{{identity.entity.id}}" {
      capabilities = ["read"]
    }
  EOT
}

resource "vault_auth_backend" "approle" {
  type        = "approle"
  description = "first edition"
}

resource "vault_approle_auth_backend_role" "web" {
  backend        = vault_auth_backend.approle.path
  role_name      = "web"
  token_policies = [vault_policy.reader["web"].name]
}

resource "vault_approle_auth_backend_role_secret_id" "web" {
  backend   = vault_auth_backend.approle.path
  role_name = vault_approle_auth_backend_role.web.role_name
}

resource "vault_kv_secret_v2" "stored" {
  mount     = vault_mount.apps.path
  name      = "stored"
  data_json = jsonencode({ password = "kept-in-the-state" })
}

resource "vault_kv_secret_v2" "unstored" {
  mount                = vault_mount.apps.path
  name                 = "unstored"
  data_json_wo         = jsonencode({ password = "in-no-state" })
  data_json_wo_version = 1
}
