//! The line that a provider prints once it listens: `1|<protocol>|<network>|<address>|grpc|`.

use std::net::SocketAddr;
use std::path::Path;

use crate::rpc::Protocol;

pub(super) const NOT_A_PROVIDER: &str =
    "Check that the path names a terraform-provider-* executable built for this platform";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Handshake {
    pub(crate) protocol: Protocol,
    /// Where the provider listens, as a gRPC endpoint.
    pub(crate) uri: String,
}

impl Handshake {
    pub(super) fn parse(line: &str) -> Result<Self, String> {
        let fields: Vec<_> = line.trim().split('|').collect();
        let ["1", version, network, address, rest @ ..] = fields.as_slice() else {
            return Err(format!(
                "it is not a Terraform provider: its first line is no plugin handshake. {NOT_A_PROVIDER}"
            ));
        };
        match rest.first() {
            Some(&"grpc") => Self::new(version, network, address),
            _ => Self::new(&format!("{version} over net/rpc"), network, address),
        }
    }

    /// The Unix socket that a line names, whatever its protocol.
    pub(super) fn socket(line: &str) -> Option<&Path> {
        match *line.trim().split('|').collect::<Vec<_>>() {
            ["1", _, "unix", address, ..] => Some(Path::new(address)),
            _ => None,
        }
    }

    pub(crate) fn new(version: &str, network: &str, address: &str) -> Result<Self, String> {
        let protocol = match version {
            "5" => Protocol::V5,
            "6" => Protocol::V6,
            _ => {
                return Err(format!(
                    "it speaks plugin protocol {version}, and only 5 and 6 over gRPC are supported. \
                     Use a release made for Terraform 0.12 or later"
                ));
            }
        };
        let is_loopback = |address: SocketAddr| address.ip().is_loopback();
        let uri = match network {
            "unix" => format!("unix://{address}"),
            "tcp" if address.parse().is_ok_and(is_loopback) => format!("http://{address}"),
            _ => {
                return Err(format!(
                    "it listens on {network} {address}, which is not local"
                ));
            }
        };
        Ok(Self { protocol, uri })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_protocol_and_address() {
        let expected = Handshake {
            protocol: Protocol::V6,
            uri: "unix:///tmp/plugin1".into(),
        };
        assert_eq!(
            Handshake::parse("1|6|unix|/tmp/plugin1|grpc|\n"),
            Ok(expected)
        );
    }

    #[test]
    fn names_what_is_wrong() {
        for (line, cause) in [
            ("usage: ls", "not a Terraform provider"),
            ("1|4|unix|/tmp/p|grpc", "protocol 4"),
            ("1|5|unix|/tmp/p", "over gRPC"),
            ("1|5|tcp|192.0.2.1:80|grpc", "not local"),
        ] {
            let problem = Handshake::parse(line).unwrap_err();
            assert!(problem.contains(cause), "{problem}");
        }
    }
}
