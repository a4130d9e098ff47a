//! Tells new findings from those that the base has too.

use rustc_hash::FxHashMap;

use crate::candidate::Candidate;
use crate::change::Change;

/// The candidates of `head` that are new.
///
/// Both sides are multisets, so that a second copy of an old fault is new. An old finding first
/// answers for one in its own file, and only then for one that may have moved elsewhere.
pub(crate) fn subtract(
    change: &Change<'_>,
    head: Vec<Candidate>,
    base: &[Candidate],
) -> Vec<Candidate> {
    let mut is_new = vec![true; head.len()];
    let mut is_spare = vec![true; base.len()];
    let mut cancel_by = |place: &dyn Fn(&Candidate, bool) -> Option<Place>| {
        let mut spare: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (position, old) in base.iter().enumerate().filter(|&(position, _)| is_spare[position]) {
            if let Some(place) = place(old, true) {
                spare.entry((place, old.identity())).or_default().push(position);
            }
        }
        for (new, is_new) in head.iter().zip(&mut is_new).filter(|(_, is_new)| **is_new) {
            let twin =
                place(new, false).and_then(|place| spare.get_mut(&(place, new.identity()))?.pop());
            if let Some(position) = twin {
                (is_spare[position], *is_new) = (false, false);
            }
        }
    };
    let path = |it: &Candidate, is_old| {
        if is_old { change.moved(it.path()) } else { it.path() }.to_owned()
    };
    // Of several alike in one file, the one on a line that did not change is the old one.
    cancel_by(&|it, is_old| {
        let file = change.head.open(&it.entry)?;
        Some(Place::Line(
            path(it, is_old),
            file.line_span(it.span.start).of(file.text()).trim().chars().take(200).collect(),
        ))
    });
    cancel_by(&|it, is_old| Some(Place::File(path(it, is_old))));
    cancel_by(&|it, _| it.is_movable.then_some(Place::Anywhere));
    head.into_iter()
        .zip(is_new)
        .filter_map(|(candidate, is_new)| is_new.then_some(candidate))
        .collect()
}

#[derive(PartialEq, Eq, Hash)]
enum Place {
    Line(String, String),
    File(String),
    Anywhere,
}
