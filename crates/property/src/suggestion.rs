/// The candidate that the user most likely meant by `typed`, if one is close.
///
/// Case, `_` and `-` do not count. Two letters may be wrong, or a short ending may be missing.
///
/// ```
/// use ferrospan_property::nearest;
///
/// assert_eq!(nearest("depend_on", ["protect", "dependsOn"]), Some("dependsOn"));
/// assert_eq!(nearest("colour", ["protect", "dependsOn"]), None);
/// ```
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let typed = fold(typed);
    let close = candidates.into_iter().filter_map(|candidate| {
        let folded = fold(candidate);
        let distance = strsim::damerau_levenshtein(&typed, &folded);
        let is_close = distance < typed.len() && (distance <= 2 || folded.starts_with(&typed));
        is_close.then_some((distance, candidate))
    });
    close.min().map(|(_, candidate)| candidate)
}
