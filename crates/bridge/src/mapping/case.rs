/// A property's name. Leading underscores stay, and a trailing run of them becomes one.
pub(crate) fn camel_case(name: &str) -> String {
    let words = name.trim_start_matches('_');
    let mut camel = name[..name.len() - words.len()].to_owned();
    for (index, word) in words.split('_').enumerate() {
        camel += &if index == 0 {
            word.to_owned()
        } else {
            upper_first(word)
        };
    }
    if words.ends_with('_') {
        camel.push('_');
    }
    camel
}

/// The Terraform name that a reader of the state assumes for a property unless told otherwise.
pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len());
    for letter in name.chars() {
        if letter.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// A type's name, with no separators left.
pub(super) fn pascal_case(name: &str) -> String {
    name.split(['_', '-']).map(upper_first).collect()
}

pub(crate) fn upper_first(word: &str) -> String {
    edit_first(word, str::make_ascii_uppercase)
}

pub(crate) fn lower_first(word: &str) -> String {
    edit_first(word, str::make_ascii_lowercase)
}

fn edit_first(word: &str, edit: fn(&mut str)) -> String {
    let mut word = word.to_owned();
    if let Some(first) = word.get_mut(..1) {
        edit(first);
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn camel_case_keeps_what_is_not_a_word_break() {
        for (terraform, pulumi) in [
            ("s3_api_url", "s3ApiUrl"),
            ("sha_256", "sha256"),
            ("_foo_bar", "_fooBar"),
            ("a__b", "aB"),
            ("foo__", "foo_"),
            ("x-Y_é", "x-Yé"),
            ("__", "__"),
        ] {
            assert_eq!(camel_case(terraform), pulumi);
        }
    }
}
