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

/// One way to inflect a name. The first rule that fits applies, and case counts only where noted.
#[derive(Clone, Copy)]
enum Rule {
    /// What precedes, the ending, and what replaces it.
    End(After, &'static str, &'static str),
    /// The same, for an ending in lower case.
    LowerEnd(After, &'static str, &'static str),
    /// Drops these letters wherever in the name they follow that.
    Drop(After, &'static str),
}

use After::{Anything, NoneOf, Only, Stem};
use Rule::{Drop, End, LowerEnd};

const TO_PLURAL: &[Rule] = &[
    End(Only("people"), "", ""),
    End(Stem("s"), "tatus", "tatuses"),
    End(Stem("quiz"), "", "zes"),
    End(Stem("m l"), "ouse", "ice"),
    End(Stem("matr vert ind"), "ix", "ices"),
    End(Stem("matr vert ind"), "ex", "ices"),
    End(Stem("x ch ss sh"), "", "es"),
    End(NoneOf("aeiouy"), "y", "ies"),
    End(Stem("qu"), "y", "ies"),
    End(Anything, "hive", ""),
    End(NoneOf("f"), "fe", "ves"),
    End(Stem("l r e"), "f", "ves"),
    End(Anything, "sis", "ses"),
    End(Stem("t i"), "um", "a"),
    End(Stem("p"), "erson", "eople"),
    End(Stem("m"), "an", "en"),
    End(Stem("c"), "hild", "hildren"),
    End(Stem("buffal tomat"), "o", "oes"),
    End(Stem(LATIN_STEMS), "us", "i"),
    End(Anything, "us", "uses"),
    End(Stem("alias"), "", "es"),
    End(Stem("ax cris test"), "is", "es"),
    LowerEnd(Anything, "s", "s"),
    End(NoneOf(""), "", "s"),
];

const TO_SINGULAR: &[Rule] = &[
    End(Stem("ss"), "", ""),
    End(Stem("s"), "tatuses", "tatus"),
    End(Stem("menu"), "s", ""),
    End(Stem("quiz"), "zes", ""),
    End(Stem("matr"), "ices", "ix"),
    End(Stem("vert ind"), "ices", "ex"),
    Drop(Only("ox"), "en"),
    End(Stem("alias"), "es", ""),
    End(Stem("alias"), "", ""),
    End(Stem(LATIN_STEMS), "i", "us"),
    End(Stem("viri"), "i", "us"),
    Drop(Stem("fax tax wax"), "es"),
    End(Stem("cris ax test"), "es", "is"),
    End(Stem("shoe slave"), "s", ""),
    End(Stem("o"), "es", ""),
    LowerEnd(Anything, "ouses", "ouse"),
    LowerEnd(NoneOf("a"), "uses", "us"),
    End(Stem("m l"), "ice", "ouse"),
    End(Stem("cache"), "s", ""),
    End(Stem("x ch ss sh"), "es", ""),
    End(Stem("m"), "ovies", "ovie"),
    End(Stem("s"), "eries", "eries"),
    End(NoneOf("aeiouy"), "ies", "y"),
    End(Stem("qu"), "ies", "y"),
    End(Stem("tive"), "s", ""),
    End(Stem("l r e"), "ves", "f"),
    End(NoneOf("fo"), "ves", "fe"),
    End(Stem("analy diagno parenthe progno synop the"), "ses", "sis"),
    End(Only("ba"), "ses", "sis"),
    End(Stem("t i"), "a", "um"),
    End(Stem("p"), "eople", "erson"),
    End(Stem("m"), "en", "an"),
    End(Stem("c"), "hildren", "hild"),
    End(Stem("n"), "ews", "ews"),
    LowerEnd(Anything, "eaus", "eau"),
    LowerEnd(Anything, "us", "us"),
    End(Anything, "s", ""),
];

pub(crate) fn plural(name: &str) -> String {
    inflect(name, IRREGULAR.iter().copied(), TO_PLURAL)
}

pub(crate) fn singular(name: &str) -> String {
    let irregular = IRREGULAR.iter().chain(IRREGULAR_PLURALS);
    inflect(name, irregular.map(|&(one, many)| (many, one)), TO_SINGULAR)
}

fn inflect<'a>(
    name: &str,
    mut irregular: impl Iterator<Item = (&'a str, &'a str)>,
    rules: &[Rule],
) -> String {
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
    let applied = rules.iter().find_map(|rule| rule.apply(name, &lower));
    applied.unwrap_or_else(|| name.to_owned())
}

impl Rule {
    /// Only ASCII changes case, so positions in `lower` are positions in `name`.
    fn apply(self, name: &str, lower: &str) -> Option<String> {
        let replace_end = |text: &str, after: After, ending, replacement| {
            let stem = text.strip_suffix(ending).filter(|stem| after.fits(stem))?;
            Some([&name[..stem.len()], replacement].concat())
        };
        match self {
            End(after, ending, replacement) => replace_end(lower, after, ending, replacement),
            LowerEnd(after, ending, replacement) => replace_end(name, after, ending, replacement),
            Drop(after, letters) => {
                let mut kept = name.to_owned();
                for (start, _) in lower.rmatch_indices(letters) {
                    if after.fits(&lower[..start]) {
                        kept.replace_range(start..start + letters.len(), "");
                    }
                }
                (kept != name).then_some(kept)
            }
        }
    }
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
    use crate::mapping::camel_case;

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
            ("modes_of_use", "modesOfUses", "modesOfUse"),
            ("old-man", "old-oen", "old-oen"),
        ] {
            assert_eq!(camel_case(&plural(list)), property);
            assert_eq!(singular(property), element);
        }
    }
}
