//! How far one run has got with one resource. The calls alone decide, whoever makes them.

/// `E` is an object, as the stack stores it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum History<E> {
    /// The run has shown no object that the resource keeps.
    Unseen,
    /// The resource awaits its diff, or its replacement. A delete now comes before the create.
    Declared { old: Option<E> },
    /// A create is running.
    Creating { old: Option<E> },
    /// The stack will hold this object when the run ends.
    Kept(E),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Event<E> {
    /// An object was read by its ID. It is kept only if a check and a diff follow, as no `get` has.
    Imported,
    /// The inputs were checked. After a diff, that starts a replacement, whatever the diff found.
    Checked,
    /// A diff found that this object can stay. Unless a check came first, it only asked what if.
    DiffKeeps(E),
    /// A diff found that this object must be replaced.
    DiffReplaces(E),
    CreateBegan,
    /// A create left no object, so the stack holds on to the old one.
    CreateFailed,
    /// A create or an update, even one that failed, left this object.
    Applied(E),
    /// The resource's own object is being deleted.
    Deleted,
}

impl<E> History<E> {
    pub(super) fn after(self, event: Event<E>) -> Self {
        match (self, event) {
            (_, Event::Applied(object)) => Self::Kept(object),
            (_, Event::Imported) => Self::Unseen,
            (history, Event::Checked) => Self::Declared {
                old: history.into_object(),
            },
            (Self::Declared { .. }, Event::DiffKeeps(object)) => Self::Kept(object),
            (_, Event::DiffReplaces(object)) => Self::Declared { old: Some(object) },
            (history, Event::CreateBegan) => Self::Creating {
                old: history.into_object(),
            },
            (Self::Creating { old }, Event::CreateFailed) => old.map_or(Self::Unseen, Self::Kept),
            (Self::Declared { .. }, Event::Deleted) => Self::Declared { old: None },
            (Self::Kept(_), Event::Deleted) => Self::Unseen,
            (history, Event::DiffKeeps(_) | Event::CreateFailed | Event::Deleted) => history,
        }
    }

    pub(super) fn kept(&self) -> Option<&E> {
        match self {
            Self::Kept(object) => Some(object),
            _ => None,
        }
    }

    fn into_object(self) -> Option<E> {
        match self {
            Self::Unseen => None,
            Self::Declared { old } | Self::Creating { old } => old,
            Self::Kept(object) => Some(object),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Event::*;
    use super::History::*;
    use super::*;

    #[test]
    fn each_sequence_of_calls_ends_in_its_state() {
        let (old, new) = ("old", "new");
        let replacing = Declared { old: Some(old) };
        #[rustfmt::skip]
        let table: [(_, &[_], _); 15] = [
            ("created", &[Checked, CreateBegan, Applied(new)], Kept(new)),
            ("creating", &[Checked, CreateBegan], Creating { old: None }),
            ("not created", &[Checked, CreateBegan, CreateFailed], Unseen),
            ("unchanged, or its update failed", &[Checked, DiffKeeps(old)], Kept(old)),
            ("imported", &[Imported, Checked, DiffKeeps(new)], Kept(new)),
            ("only read", &[Applied(old), Imported], Unseen),
            ("updated", &[Checked, DiffKeeps(old), Applied(new)], Kept(new)),
            ("replaced", &[Checked, DiffReplaces(old), Checked, CreateBegan, Applied(new)], Kept(new)),
            ("not replaced", &[Checked, DiffReplaces(old), Checked, CreateBegan, CreateFailed], Kept(old)),
            ("replaceOnChanges", &[Checked, DiffKeeps(old), Checked], replacing),
            ("deleted first", &[Checked, DiffReplaces(old), Checked, Deleted], Declared { old: None }),
            ("deleted first, not created", &[DiffReplaces(old), Deleted, Checked, CreateBegan, CreateFailed], Unseen),
            ("a dependent that must go first", &[DiffReplaces(old)], replacing),
            ("a dependent that may stay", &[DiffKeeps(old)], Unseen),
            ("created and deleted", &[Checked, CreateBegan, Applied(new), Deleted], Unseen),
        ];
        for (story, events, expected) in table {
            let end = events.iter().copied().fold(Unseen, History::after);
            assert_eq!(end, expected, "{story}");
        }
    }
}
