variable "kubeconfig" {}

provider "kubernetes" {
  config_path = var.kubeconfig
}

resource "random_password" "database" {
  length = 20
}

resource "kubernetes_service_account_v1" "app" {
  metadata {
    generate_name = "app-"
  }
}

resource "kubernetes_config_map_v1" "settings" {
  for_each = { blue = "first edition", green = "007" }

  metadata {
    name = "settings-${each.key}"
  }
  data = { "app.conf" = each.value, on = "true" }
}

resource "kubernetes_secret_v1" "database" {
  metadata {
    name = "database"
  }
  data = { password = random_password.database.result, pin = "1.0", flag = "T", json = "{ \"a\": 1 }" }
}

resource "kubernetes_secret_v1" "unstored" {
  metadata {
    name = "unstored"
  }
  data_wo          = { token = upper("in-no-state") }
  data_wo_revision = 1
}

resource "kubernetes_deployment_v1" "app" {
  wait_for_rollout = false

  metadata {
    name = "app"
  }
  spec {
    replicas = 2
    selector {
      match_labels = { app = "app" }
    }
    template {
      metadata {
        labels = { app = "app" }
      }
      spec {
        service_account_name = kubernetes_service_account_v1.app.metadata[0].name
        container {
          name  = "app"
          image = "app:1"
          args  = ["sh", "-c", "echo $$ $(HOME)"]
          env_from {
            secret_ref {
              name = kubernetes_secret_v1.database.metadata[0].name
            }
          }
        }
        volume {
          name = "scratch"
          empty_dir {}
        }
      }
    }
  }

  lifecycle {
    ignore_changes = [spec[0].replicas, metadata[0].annotations["a.test/b"]]
  }
}

resource "kubernetes_manifest" "quota" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "quota", namespace = "default" }
    data       = { owner = kubernetes_service_account_v1.app.metadata[0].name, key = sensitive("hidden-in-a-manifest") }
  }
}
