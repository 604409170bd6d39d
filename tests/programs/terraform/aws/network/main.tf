# As public modules do, this passes on arguments that its callers leave null.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "name" {}
variable "cidr" {}
variable "zones" {}

variable "tenancy" {
  default = null
}

variable "inline_rules" {
  default = []
}

resource "aws_vpc" "this" {
  cidr_block       = var.cidr
  instance_tenancy = var.tenancy
  tags             = merge({ Name = var.name }, {})
}

resource "aws_subnet" "public" {
  count                = length(var.zones)
  vpc_id               = aws_vpc.this.id
  cidr_block           = cidrsubnet(var.cidr, 8, count.index)
  availability_zone    = length(regexall("^[a-z]{2}-", var.zones[count.index])) > 0 ? var.zones[count.index] : null
  availability_zone_id = length(regexall("^[a-z]{2}-", var.zones[count.index])) == 0 ? var.zones[count.index] : null
  outpost_arn          = try(var.zones.outpost, null)
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.this.id
}

resource "aws_route" "out" {
  route_table_id         = aws_route_table.public.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this.id

  timeouts {
    create = "5m"
  }
}

resource "aws_route_table_association" "public" {
  count          = length(var.zones)
  subnet_id      = aws_subnet.public[count.index].id
  route_table_id = aws_route_table.public.id
}

resource "aws_security_group" "web" {
  name   = "${var.name}-web"
  vpc_id = aws_vpc.this.id

  dynamic "ingress" {
    for_each = var.inline_rules
    content {
      from_port = ingress.value
      to_port   = ingress.value
      protocol  = "tcp"
    }
  }
}

resource "aws_security_group_rule" "web" {
  for_each          = { http = 80, https = 443 }
  security_group_id = aws_security_group.web.id
  type              = "ingress"
  from_port         = each.value
  to_port           = each.value
  protocol          = "tcp"
  cidr_blocks       = [var.cidr]
}
