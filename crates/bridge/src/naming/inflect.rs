//! English plurals, as Pulumi's Go plugin forms them. Its mistakes (`humen`, `Drife`, `logArc`) are
//! in users' programs, so no general-purpose inflector will do.

/// Words that change only when they are the whole name, as singular and plural.
#[rustfmt::skip]
const IRREGULAR: &[(&str, &str)] = &[
    ("atlas", "atlases"), ("beef", "beefs"), ("brother", "brothers"), ("cafe", "cafes"),
    ("child", "children"), ("cookie", "cookies"), ("corpus", "corpuses"), ("cow", "cows"),
    ("foot", "feet"), ("ganglion", "ganglions"), ("genie", "genies"), ("genus", "genera"),
    ("goose", "geese"), ("graffito", "graffiti"), ("hero", "heroes"), ("hoof", "hoofs"),
    ("loaf", "loaves"), ("man", "men"), ("money", "monies"), ("mongoose", "mongooses"),
    ("move", "moves"), ("mythos", "mythoi"), ("niche", "niches"), ("numen", "numina"),
    ("occiput", "occiputs"), ("octopus", "octopuses"), ("opus", "opuses"), ("ox", "oxen"),
    ("penis", "penises"), ("person", "people"), ("potato", "potatoes"), ("sex", "sexes"),
    ("soliloquy", "soliloquies"), ("testis", "testes"), ("tooth", "teeth"), ("trilby", "trilbys"),
    ("turf", "turfs"),
];

/// More of them, which count only when singularising.
const IRREGULAR_PLURALS: &[(&str, &str)] = &[
    ("cache", "caches"),
    ("curve", "curves"),
    ("foe", "foes"),
    ("wave", "waves"),
];

const INVARIANT_NAMES: &str = "amoyese bison borghese bream breeches britches buffalo cantus carp \
    chassis clippers cod coitus congoese contretemps corps debris diabetes djinn eland elk \
    equipment faroese flounder foochowese gallows genevese genoese gilbertese graffiti headquarters \
    herpes hijinks hottentotese information innings jackanapes kiplingese kongoese lucchese \
    mackerel maltese mews moose mumps nankingese news nexus niasese pekingese piedmontese pincers \
    pistoiese pliers portuguese proceedings rabies rhinoceros rice salmon sarawakese scissors \
    sea-bass series shavese shears siemens species swine testes trousers trout tuna vermontese \
    wenchowese whiting wildebeest yengeese";

const INVARIANT_ENDINGS: &str = "deer fish lese measles media mese nese ois pox rese sheep";

const LATIN_STEMS: &str = "alumn bacill cact foc fung nucle radi stimul syllab termin vir";

/// What must precede an ending for its rule to apply.
#[derive(Clone, Copy)]
enum After {
    Anything,
    /// One of these stems, separated by spaces.
    Stem(&'static str),
    /// One of these stems, and nothing before it.
    Only(&'static str),
    /// A character other than these.
    NoneOf(&'static str),
}

use After::{Anything, NoneOf, Only, Stem};

/// What precedes, the ending, and what replaces it. The first rule that fits applies.
type Rule = (After, &'static str, &'static str);

const TO_PLURAL: &[Rule] = &[
    (Only("people"), "", ""),
    (Stem("status"), "", "es"),
    (Stem("quiz"), "", "zes"),
    (Stem("m l"), "ouse", "ice"),
    (Stem("matr vert ind"), "ix", "ices"),
    (Stem("matr vert ind"), "ex", "ices"),
    (Stem("x ch ss sh"), "", "es"),
    (NoneOf("aeiouy"), "y", "ies"),
    (Stem("qu"), "y", "ies"),
    (Anything, "hive", ""),
    (NoneOf("f"), "fe", "ves"),
    (Stem("l r e"), "f", "ves"),
    (Anything, "sis", "ses"),
    (Stem("t i"), "um", "a"),
    (Stem("p"), "erson", "eople"),
    (Stem("m"), "an", "en"),
    (Stem("child"), "", "ren"),
    (Stem("buffalo tomato"), "", "es"),
    (Stem(LATIN_STEMS), "us", "i"),
    (Stem("us alias"), "", "es"),
    (Stem("ax test"), "is", "es"),
    (Stem("cris"), "is", "es"),
    (Stem("s"), "", ""),
    (NoneOf(""), "", "s"),
];

const TO_SINGULAR: &[Rule] = &[
    (Stem("ss"), "", ""),
    (Stem("status"), "es", ""),
    (Stem("menu"), "s", ""),
    (Stem("quiz"), "zes", ""),
    (Stem("matr"), "ices", "ix"),
    (Stem("vert ind"), "ices", "ex"),
    (Stem("alias"), "es", ""),
    (Stem("alias"), "", ""),
    (Stem(LATIN_STEMS), "i", "us"),
    (Stem("viri"), "i", "us"),
    (Stem("fax tax wax"), "es", ""),
    (Stem("cris ax test"), "es", "is"),
    (Stem("shoe slave"), "s", ""),
    (Stem("o"), "es", ""),
    (Stem("ouse"), "s", ""),
    (NoneOf("a"), "uses", "us"),
    (Stem("m l"), "ice", "ouse"),
    (Stem("cache"), "s", ""),
    (Stem("x ch ss sh"), "es", ""),
    (Stem("movie"), "s", ""),
    (Stem("series"), "", ""),
    (NoneOf("aeiouy"), "ies", "y"),
    (Stem("qu"), "ies", "y"),
    (Stem("tive"), "s", ""),
    (Stem("l r e"), "ves", "f"),
    (NoneOf("fo"), "ves", "fe"),
    (Stem("analy diagno parenthe progno synop the"), "ses", "sis"),
    (Only("ba"), "ses", "sis"),
    (Stem("t i"), "a", "um"),
    (Stem("p"), "eople", "erson"),
    (Stem("m"), "en", "an"),
    (Stem("child"), "ren", ""),
    (Stem("news"), "", ""),
    (Stem("eau"), "s", ""),
    (Stem("us"), "", ""),
    (Anything, "s", ""),
];

pub(crate) fn plural(name: &str) -> String {
    inflect(name, IRREGULAR.iter().copied(), TO_PLURAL)
}

pub(crate) fn singular(name: &str) -> String {
    let irregular = IRREGULAR.iter().chain(IRREGULAR_PLURALS);
    // The one rule that looks for its words anywhere in a name, and not only at the end.
    let lower = name.to_ascii_lowercase();
    let inner = ["faxes", "taxes", "waxes"]
        .iter()
        .filter_map(|word| lower.find(word))
        .min();
    match inner.filter(|_| !lower.ends_with("ss")) {
        Some(start) => [&name[..start + 3], &name[start + 5..]].concat(),
        None => inflect(name, irregular.map(|&(one, many)| (many, one)), TO_SINGULAR),
    }
}

fn inflect<'a>(
    name: &str,
    mut irregular: impl Iterator<Item = (&'a str, &'a str)>,
    rules: &[Rule],
) -> String {
    // Only ASCII changes case, so positions in `lower` are positions in `name`.
    let lower = name.to_ascii_lowercase();
    let last_word = lower.rsplit('-').next().unwrap_or_default();
    if let Some((_, inflected)) = irregular.find(|(word, _)| *word == last_word) {
        let initial: String = name.chars().take(1).collect();
        return [
            &name[..name.len() - last_word.len()],
            &initial,
            &inflected[1..],
        ]
        .concat();
    }
    if Only(INVARIANT_NAMES).fits(&lower) || Stem(INVARIANT_ENDINGS).fits(&lower) {
        return name.to_owned();
    }
    let applied = rules.iter().find_map(|(after, ending, replacement)| {
        let stem = lower.strip_suffix(ending).filter(|stem| after.fits(stem))?;
        Some([&name[..stem.len()], replacement].concat())
    });
    applied.unwrap_or_else(|| name.to_owned())
}

impl After {
    fn fits(self, text: &str) -> bool {
        match self {
            Anything => true,
            Stem(stems) => stems.split(' ').any(|stem| text.ends_with(stem)),
            Only(stems) => stems.split(' ').any(|stem| text == stem),
            NoneOf(excluded) => text.ends_with(|last| !excluded.contains(last)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::naming::camel_case;

    #[test]
    fn lists_and_their_elements_have_the_go_plugins_names() {
        for (list, property, element) in [
            ("cors_rule", "corsRules", "corsRule"),
            ("allowed", "alloweds", "allowed"),
            ("metadata", "metadatas", "metadata"),
            ("index", "indices", "index"),
            ("dns", "dns", "dn"),
            ("drive", "drives", "drife"),
            ("cookie", "cookies", "cookie"),
            ("session_cookie", "sessionCookies", "sessionCooky"),
            ("information", "information", "information"),
            (
                "contact_information",
                "contactInformations",
                "contactInformation",
            ),
            ("human", "humen", "human"),
            ("log_archive", "logArc", "logArc"),
            ("ip_address", "ipAddresses", "ipAddress"),
            ("taxes_due", "taxesDues", "taxDues"),
            ("old-man", "old-oen", "old-oen"),
        ] {
            assert_eq!(camel_case(&plural(list)), property);
            assert_eq!(singular(property), element);
        }
    }
}
