/// Whether `text` fits `pattern`, in which `*` stands for any text and nothing else is special.
pub fn matches_glob(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text
        .strip_prefix(first)
        .and_then(|text| text.strip_suffix(last));
    between.is_some_and(|between| {
        let skip_past = |text, piece| Some(str::split_once(text, piece)?.1);
        middle.split('*').try_fold(between, skip_past).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::matches_glob;

    #[test]
    fn only_the_star_is_special() {
        for (pattern, text, expected) in [
            ("*", "", true),
            ("aws:*:S3Bucket", "aws:index/s3Bucket:S3Bucket", true),
            ("a*b*c", "a-c-b-c", true),
            ("a**c", "ac", true),
            ("*é*", "café au lait", true),
            ("web[0]?", "web[0]?", true),
            ("web[0]?", "web01", false),
            ("ab*ba", "aba", false),
            ("*b*a*", "ab", false),
            ("web", "web-1", false),
            ("Web*", "web", false),
        ] {
            assert_eq!(matches_glob(pattern, text), expected, "{pattern} on {text}");
        }
    }
}
