//! The token that `--modules` gives a type. It follows from that type's name alone, so no release of
//! the provider and no `--include` moves a type, and `Token::flat` can undo it.

use ferrospan_terraform::Kind;

use super::{TypeName, upper_first};

/// Files that an SDK has beside its modules, and words that some language cannot name a module.
const RESERVED_MODULES: &str = "abstract assert await boolean break byte case catch chan char class \
    config const continue debugger default defer delete do double else enum enums export extends \
    false final finally float for func function go goto if implements import in index input inputs \
    instanceof int interface internal let long main map native new null output outputs package \
    private protected provider public pulumi range return select short static struct super switch \
    this throw throws true try type typeof types utilities var void volatile while with yield";

/// Names that generated code uses for something else.
const RESERVED_CLASSES: &str = "Any Array Boolean Callable Error False Mapping None Number Object \
    Optional Outputs Promise Provider Sequence String Symbol True Union";

/// Moves a type into the module that is the first word of `stem`, its Terraform name without the
/// provider's prefix. The word leaves its name, if what is left can stand alone.
pub(super) fn move_to_module(ty: &mut TypeName, stem: &str) {
    let verb = match ty.kind {
        Kind::Resource => "",
        Kind::DataSource => "get",
        Kind::Ephemeral => "open",
        _ => return,
    };
    let word = stem.split('_').next().unwrap_or(stem);
    let is_plain = word.starts_with(|first: char| first.is_ascii_lowercase())
        && word
            .chars()
            .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit());
    let rest = ty
        .name
        .strip_prefix(&format!("{verb}{}", upper_first(word)));
    let Some(rest) = rest.filter(|_| is_plain) else {
        return;
    };
    let is_among = |words: &str, word: &str| words.split(' ').any(|it| it == word);
    let stands_alone = rest.starts_with(|first: char| first.is_ascii_uppercase())
        && !rest.to_lowercase().starts_with(word)
        && !is_among(RESERVED_CLASSES, rest);
    if stands_alone {
        ty.name = format!("{verb}{rest}");
    }
    ty.module = match is_among(RESERVED_MODULES, word) {
        true => format!("{word}_"),
        false => word.to_owned(),
    };
}

#[cfg(test)]
mod tests {
    use ferrospan_property::Token;

    use super::super::Tokens;
    use super::*;

    #[test]
    fn a_module_follows_from_the_name_and_can_be_undone() {
        let expected = [
            ("x_1password_item", "index/onePasswordItem:OnePasswordItem"),
            ("x_config_rule", "config_/rule:Rule"),
            ("x_default_vpc", "default_/vpc:Vpc"),
            ("x_iam_provider", "iam/iamProvider:IamProvider"),
            ("x_index_template", "index_/template:Template"),
            ("x_s3_bucket_policy", "s3/bucketPolicy:BucketPolicy"),
            ("x_s3_object", "s3/s3Object:S3Object"),
            ("x_vpc", "vpc/vpc:Vpc"),
            ("x_vpc_vpc", "vpc/vpcVpc:VpcVpc"),
        ];
        let names = [(
            Kind::Resource,
            expected.map(|(name, _)| name.to_owned()).to_vec(),
        )];
        let tokens = Tokens::new("x", &names.into(), |_| true);
        for (name, token) in expected {
            let (flat, target) = tokens
                .iter()
                .find(|(_, it)| it.terraform_name == name)
                .unwrap();
            let modular = tokens.modular_name(target).token("x");
            assert_eq!(modular, format!("x:{token}"));
            assert_eq!(Token::parse(&modular).flat(), flat);
        }
    }
}
