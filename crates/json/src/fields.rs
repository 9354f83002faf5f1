//! The fields of an opened object, in the order of its text.

use crate::{Cursor, Json, Map, Substr, same_text};

/// Up to this many fields, comparing names is cheaper than hashing them.
const FEW: usize = 24;

type Pair<'a> = (&'a Substr, Option<&'a Json>, Option<&'a Json>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Fields {
    /// One for each member of the object's own text, in its order, and those that were added.
    pub all: Vec<Field>,
    positions: Option<Map<Substr, usize>>,
    /// The position of a field that the text gave twice.
    repeated: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: Substr,
    /// A removed field stays as `None`: closing the gap would make mass removals quadratic.
    pub value: Option<Json>,
    /// Whether the object's own text lacks it.
    pub is_added: bool,
}

impl Fields {
    pub fn of(object: Cursor) -> Self {
        let mut fields = Self::default();
        fields.all.reserve_exact(object.members().len());
        let mut lengths = 0u64;
        for member in object.members() {
            let name = member.shared_name();
            let length = 1 << (name.len() % 64);
            let may_repeat = lengths & length != 0;
            lengths |= length;
            // The last of a repeated field counts, as it does in Go.
            if may_repeat && let Some(earlier) = fields.position(&name) {
                fields.repeated.get_or_insert(earlier);
                fields.all.get_mut(earlier).map(|field| field.value.take());
            }
            fields.push(Field { name, value: Some(member.to_json()), is_added: false });
        }
        fields
    }

    pub fn get(&self, name: &str) -> Option<&Json> {
        self.all.get(self.position(name)?)?.value.as_ref()
    }

    /// The place of a field's value, made if there is none.
    pub fn slot(&mut self, name: &Substr) -> Option<&mut Option<Json>> {
        let position = self.position(name).unwrap_or_else(|| {
            self.push(Field { name: name.clone(), value: None, is_added: true });
            self.all.len() - 1
        });
        Some(&mut self.all.get_mut(position)?.value)
    }

    pub fn paired<'a>(a: Option<&'a Self>, b: Option<&'a Self>) -> Vec<Pair<'a>> {
        let [all_a, all_b] = [a, b].map(|fields| fields.map_or(&[][..], |fields| &fields.all));
        let (mut pairs, mut unmatched) = (Vec::with_capacity(all_a.len() + 2), all_b.len());
        for (position, Field { name, value, .. }) in all_a.iter().enumerate() {
            let Some(value) = value else { continue };
            // Two versions of one object mostly have their fields in the same places.
            let opposite = all_b.get(position).filter(|field| same_text(&field.name, name));
            let other = opposite.and_then(|field| field.value.as_ref()).or_else(|| b?.get(name));
            unmatched -= usize::from(other.is_some());
            pairs.push((name, Some(value), other));
        }
        for Field { name, value, .. } in all_b.iter().take_while(|_| unmatched > 0) {
            if value.is_some() && a.is_none_or(|a| a.get(name).is_none()) {
                pairs.push((name, None, value.as_ref()));
            }
        }
        pairs
    }

    /// Moves each added field behind the nearest that it follows in `model`.
    pub fn place_added_like(&mut self, model: &Self) {
        // The fields of the text have the odd ranks, and the even ones lie between them.
        let mut ranks: Vec<usize> = (0..self.all.len()).map(|position| 2 * position + 1).collect();
        let mut rank = 0;
        for position in model.all.iter().filter_map(|field| self.position(&field.name)) {
            match self.all.get(position).zip(ranks.get_mut(position)) {
                Some((field, own)) if field.is_added => *own = rank,
                _ => rank = 2 * position + 2,
            }
        }
        let mut ranked: Vec<_> = ranks.into_iter().zip(std::mem::take(self).all).collect();
        crate::sort_by(&mut ranked, |a, b| a.0.cmp(&b.0));
        ranked.into_iter().for_each(|(_, field)| self.push(field));
    }

    pub fn repeated(&self) -> Option<&Substr> {
        Some(&self.all.get(self.repeated?)?.name)
    }

    fn position(&self, name: &str) -> Option<usize> {
        match &self.positions {
            Some(positions) => positions.get(name).copied(),
            None => (self.all.iter()).rposition(|field| same_text(&field.name, name)),
        }
    }

    fn push(&mut self, field: Field) {
        if self.all.len() == FEW {
            let mut positions = Map::default();
            positions.reserve(self.all.capacity());
            positions.extend(self.all.iter().map(|field| field.name.clone()).zip(0..));
            self.positions = Some(positions);
        }
        if let Some(positions) = &mut self.positions {
            positions.insert(field.name.clone(), self.all.len());
        }
        self.all.push(field);
    }
}
