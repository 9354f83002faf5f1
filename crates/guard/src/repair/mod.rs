//! `merged object → one that the API server accepts`
//!
//! The stored object and the operator's are each valid, and their merge need not be. So only the
//! parts in which it differs from the stored one are looked at, and a fault that the stored one has
//! too is none. Either the stored fields stay together, or an edit gives way and lies dormant.

mod items;
mod probes;
mod repairer;
mod restart;
mod service;
mod ties;

use json::Json;
use merge::{
    Edits,
    path::{MAX_STEPS, Path},
};

use self::repairer::{Cause, Repairer};
pub use self::restart::keep_restart;
use crate::{
    context::{Context, Draft},
    decision::Event,
};

/// `leaves_out` tells whether the write is an apply without a path. Returns what was done where.
pub fn after_merge(
    context: &Context,
    draft: &mut Draft,
    shipped: &Json,
    leaves_out: &dyn Fn(&Path) -> Option<bool>,
) -> Vec<(Path, Event)> {
    Repairer::new(context, Cause::Merge, [&context.stored, shipped], leaves_out, draft).run()
}

/// Where imported edits do not fit into `theirs`, that stays as it is.
pub fn after_import(context: &Context, draft: &mut Draft, theirs: &Json) {
    Repairer::new(context, Cause::Merge, [theirs; 2], &|_| None, draft).run();
}

/// Leaves a released value as it was sent, where the operator's would not fit in.
pub fn after_release(context: &Context, draft: &mut Draft, undone: &Edits) {
    let mut repairer = Repairer::new(context, Cause::Release, [&context.sent; 2], &|_| None, draft);
    // With their parents, so that one look-up tells whether a part holds any.
    repairer.put_back = undone
        .paths()
        .flat_map(|path| (1..=path.depth()).map(|depth| path.ancestor(depth)))
        .collect();
    repairer.run();
}

impl Repairer<'_> {
    fn run(mut self) -> Vec<(Path, Event)> {
        if !self.context.profile.constraints.is_empty() {
            self.visit(&Path::default().child("spec"));
        }
        self.finish()
    }

    /// Repairs the inner parts first, since an outer rule may read them.
    fn visit(&mut self, path: &Path) -> Option<()> {
        let part = self.merged(path).filter(Json::is_container)?;
        // The stored object is valid, and most reconciles end in it.
        if path.depth() == MAX_STEPS || self.stored(path).is_some_and(|stored| stored == part) {
            return None;
        }
        for (step, member) in merge::members_of(&self.context.rules, &self.draft.edits, path, &part)
        {
            if member.is_container() {
                self.visit(&path.child(step));
            }
        }
        if path.last().is_some_and(|name| name == "ports") {
            self.drop_displaced_ports(path, &part);
        }
        if self.is_never_stored(path, &part) && self.is_built_in() && self.is_held(path) {
            self.set(path, None);
        } else if part.is_object() {
            self.keep_ties(path);
        }
        if path.depth() == 1 && self.context.profile.is_service {
            self.repair_service(path);
        } else if part.get("containers").is_some() && self.is_held(path) {
            self.repair_pod(path);
        }
        Some(())
    }
}
