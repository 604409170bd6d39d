use std::fmt;
use std::str::FromStr;

use semver::Version;

use super::version::{published, read};

/// The versions that a user accepts, as OpenTofu reads them: comma-separated terms that must all hold.
///
/// The default, like empty text, allows every release. A prerelease is allowed only by an `=` term.
///
/// ```
/// # use ferrospan_terraform::source::{Constraints, Version};
/// let constraints: Constraints = "~> 3.6, != 3.7.0".parse()?;
/// assert!(constraints.allows(&Version::new(3, 9, 0)));
/// assert!(!constraints.allows(&Version::new(4, 0, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraints {
    /// Sorted and without repeats, which is the only form that OpenTofu accepts in a lock file.
    terms: Vec<Term>,
}

impl Constraints {
    /// Allows `version` and no other.
    pub fn exactly(version: Version) -> Self {
        let operator = Operator::Equal;
        Self {
            terms: vec![Term { version, operator }],
        }
    }

    /// Whether there are no terms.
    pub fn is_any(&self) -> bool {
        self.terms.is_empty()
    }

    /// The one version allowed, when a term names it. Choosing it takes no list of versions.
    pub fn pinned(&self) -> Option<&Version> {
        let term = self.terms.iter().find(|t| t.operator == Operator::Equal)?;
        self.terms
            .iter()
            .all(|t| t.allows(&term.version))
            .then_some(&term.version)
    }

    /// Whether `version` may be chosen.
    pub fn allows(&self, version: &Version) -> bool {
        self.terms.iter().all(|term| term.allows(version))
            && (version.pre.is_empty() || self.pinned().is_some())
    }

    /// Allows what both `self` and `other` allow.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.terms.extend(other.terms);
        Self::from_terms(self.terms)
    }

    fn from_terms(mut terms: Vec<Term>) -> Self {
        terms.sort();
        terms.dedup();
        Self { terms }
    }
}

impl FromStr for Constraints {
    type Err = ConstraintsError;

    fn from_str(text: &str) -> Result<Self, ConstraintsError> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let terms: Result<_, _> = text.trim().split_terminator(',').map(Term::parse).collect();
        terms
            .map(Self::from_terms)
            .map_err(|reason| ConstraintsError {
                text: text.to_owned(),
                reason,
            })
    }
}

impl fmt::Display for Constraints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms: Vec<_> = self.terms.iter().map(Term::to_string).collect();
        f.write_str(&terms.join(", "))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    version: Version,
    operator: Operator,
}

/// In the order that OpenTofu writes terms about the same version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Operator {
    Above,
    AtLeast,
    Equal,
    /// `~> 1.2.3`
    SameMinor,
    /// `~> 1.2` or `~> 1`
    SameMajor,
    AtMost,
    Below,
    Not,
}

impl Term {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        let rest = text.trim_start_matches(['=', '!', '<', '>', '~', '^']);
        let symbol = &text[..text.len() - rest.len()];
        let (version, parts) = read(rest.trim_start())?;
        let operator = match symbol {
            "" | "=" => Operator::Equal,
            "!=" => Operator::Not,
            ">" => Operator::Above,
            ">=" => Operator::AtLeast,
            "<" => Operator::Below,
            "<=" => Operator::AtMost,
            "~>" if parts == 3 => Operator::SameMinor,
            "~>" => Operator::SameMajor,
            _ => return Err("the operators are =, !=, >, >=, <, <= and ~>"),
        };
        Ok(Self { version, operator })
    }

    fn allows(&self, version: &Version) -> bool {
        let bound = &self.version;
        let order = version.cmp_precedence(bound);
        match self.operator {
            Operator::Equal => version == bound,
            Operator::Not => version != bound,
            Operator::Above => order.is_gt(),
            Operator::AtLeast => order.is_ge(),
            Operator::Below => order.is_lt(),
            Operator::AtMost => order.is_le(),
            Operator::SameMajor => order.is_ge() && version.major == bound.major,
            Operator::SameMinor => {
                order.is_ge() && (version.major, version.minor) == (bound.major, bound.minor)
            }
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbol = match self.operator {
            Operator::Equal => "",
            Operator::Not => "!= ",
            Operator::Above => "> ",
            Operator::AtLeast => ">= ",
            Operator::Below => "< ",
            Operator::AtMost => "<= ",
            Operator::SameMajor | Operator::SameMinor => "~> ",
        };
        let mut version = published(&self.version);
        if self.operator == Operator::SameMajor {
            let short = format!("{}.{}", self.version.major, self.version.minor);
            version = version.replacen(&format!("{short}.0"), &short, 1);
        }
        write!(f, "{symbol}{version}")
    }
}

/// Text that is not a [`Constraints`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a version constraint: {reason}")]
pub struct ConstraintsError {
    text: String,
    reason: &'static str,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn constraints(text: &str) -> Constraints {
        text.parse().unwrap()
    }

    #[test]
    fn each_operator_allows_its_range() {
        let all = ["0.2.0", "1.2.0", "1.2.5", "1.3.0", "2.0.0-rc1", "2.1.0"];
        for (text, expected) in [
            ("", "0.2.0 1.2.0 1.2.5 1.3.0 2.1.0"),
            ("1.2", "1.2.0"),
            ("> 2", "2.1.0"),
            ("~> 0.1", "0.2.0"),
            ("~> 1", "1.2.0 1.2.5 1.3.0"),
            ("~>1.2.0", "1.2.0 1.2.5"),
            ("<=1.3,>=1.2, != 1.2.5", "1.2.0 1.3.0"),
            (">= 2.0.0-rc1", "2.1.0"),
            ("= 2.0.0-rc1", "2.0.0-rc1"),
            ("1.2.0, 1.3.0", ""),
        ] {
            let allowed = all
                .into_iter()
                .filter(|v| constraints(text).allows(&v.parse().unwrap()));
            assert_eq!(allowed.collect::<Vec<_>>().join(" "), expected, "{text}");
        }
    }

    #[test]
    fn only_a_consistent_exact_term_pins() {
        assert_eq!(
            constraints(">= 1, 1.2").pinned(),
            Some(&Version::new(1, 2, 0))
        );
        assert_eq!(constraints(">= 2, 1.2").pinned(), None);
        assert_eq!(constraints("~> 1.2.0").pinned(), None);
    }

    #[test]
    fn terms_are_written_in_lock_file_form() {
        let written = constraints("<4,~>3, = 3.6,>=3,~> 3.6.0,<4.0").to_string();
        assert_eq!(written, ">= 3.0.0, ~> 3.0, 3.6.0, ~> 3.6.0, < 4.0.0");
    }

    #[test]
    fn a_bad_constraint_says_what_is_wrong() {
        for (text, reason) in [
            ("v1.2.0", "leave out the \"v\""),
            ("1.*", "no wildcards"),
            ("^1.2", "the operators are"),
            (">= 1 < 2", "put a comma"),
            ("1.2.3.4", "one to three numbers"),
            ("latest", "one to three numbers"),
            ("1,,2", "one to three numbers"),
        ] {
            let message = text.parse::<Constraints>().unwrap_err().to_string();
            assert!(message.contains(reason), "{text}: {message}");
        }
    }
}
