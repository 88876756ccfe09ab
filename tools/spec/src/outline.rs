//! The groups and examples that the spec files have declared, cut down to a selection.

use std::sync::Arc;

use bunraku_eval::host::path;
use bunraku_primitives::{Name, name};
use bunraku_ruby::Vm;

use crate::selection::Target;
use crate::suite::Shared;
use crate::{Raising, Ruby};

/// An example or a group.
pub(crate) struct Item {
    pub(crate) object: Ruby,
    /// Its position in its file, such as `1:2:1`.
    pub(crate) id: String,
    pub(crate) file: Name,
    pub(crate) line: u32,
}

pub(crate) struct Group {
    pub(crate) item: Item,
    pub(crate) description: Arc<str>,
    /// Each with whether it has the tags that are asked for.
    pub(crate) examples: Vec<(Item, bool)>,
    pub(crate) children: Vec<Group>,
}

/// The groups of one spec file. They run in order on one thread, since they can share objects.
pub(crate) struct File {
    pub(crate) path: Name,
    /// As RSpec writes it in ids.
    pub(crate) name: String,
    pub(crate) groups: Vec<Group>,
}

fn text(vm: &mut Vm<'_>, object: &Ruby, method: Name) -> Raising<String> {
    vm.call(object, method, &[]).and_then(|text| vm.to_text(&text))
}

fn list(vm: &mut Vm<'_>, object: &Ruby, method: Name, arguments: &[Ruby]) -> Raising<Vec<Ruby>> {
    Ok(vm.call(object, method, arguments).and_then(|items| vm.to_ary(&items))?.to_vec())
}

impl Item {
    fn read(vm: &mut Vm<'_>, object: Ruby) -> Raising<Item> {
        let (id, place) =
            (text(vm, &object, name!("scoped_id"))?, list(vm, &object, name!("place"), &[])?);
        Ok(Item { id, file: vm.to_name(&place[0])?, line: vm.to_int(&place[1])? as u32, object })
    }

    /// The line from a selection that this item stands on, if any.
    fn is_named(&self, target: &Target) -> bool {
        target.ids.contains(&self.id)
            || *self.file == *target.file && target.lines.contains(&self.line)
    }
}

impl Group {
    fn read(vm: &mut Vm<'_>, object: Ruby) -> Raising<Group> {
        let examples = list(vm, &object, name!("examples"), &[])?.into_iter();
        let examples =
            examples.map(|example| Ok((Item::read(vm, example)?, true))).collect::<Raising<_>>()?;
        let children = list(vm, &object, name!("children"), &[])?.into_iter();
        let children = vm.nested(|vm| children.map(|child| Group::read(vm, child)).collect())?;
        let description = text(vm, &object, name!("description"))?.into();
        Ok(Group { item: Item::read(vm, object)?, description, examples, children })
    }

    /// Visits the group and all within it.
    pub(crate) fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Group)) {
        visit(self);
        self.children.iter().for_each(|child| child.visit(visit));
    }

    /// Keeps the examples that pass `test`, which gets the groups around them too.
    fn retain(&mut self, outer: &[&Item], test: &mut Test<'_>) -> Raising<()> {
        let around = [outer, &[&self.item]].concat();
        for (example, is_tagged) in std::mem::take(&mut self.examples) {
            let kept = test(&example, is_tagged, &around)?;
            self.examples.extend(kept.map(|is_tagged| (example, is_tagged)));
        }
        self.children.iter_mut().try_for_each(|child| child.retain(&around, test))?;
        self.children.retain(|child| !child.is_empty());
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.examples.is_empty() && self.children.is_empty()
    }
}

/// Gives `None` to drop an example, or else whether it has the wanted tags.
type Test<'a> = dyn FnMut(&Item, bool, &[&Item]) -> Raising<Option<bool>> + 'a;

impl File {
    /// Each example and group.
    pub(crate) fn items(&self) -> Vec<&Item> {
        let mut all = Vec::new();
        for group in &self.groups {
            group.visit(&mut |group| {
                all.extend(group.examples.iter().map(|(it, _)| it).chain([&group.item]))
            });
        }
        all
    }

    /// How many examples it has, and how many of them have the wanted tags.
    pub(crate) fn size(&self) -> (usize, usize) {
        let (mut all, mut tagged) = (0, 0);
        for group in &self.groups {
            group.visit(&mut |group| {
                all += group.examples.len();
                tagged += group.examples.iter().filter(|(_, is_tagged)| *is_tagged).count();
            });
        }
        (all, tagged)
    }

    fn retain(&mut self, test: &mut Test<'_>) -> Raising<()> {
        self.groups.iter_mut().try_for_each(|group| group.retain(&[], test))?;
        self.groups.retain(|group| !group.is_empty());
        Ok(())
    }

    /// The parts of it that were asked for. A line means the last declaration at or before it.
    fn targets(&self, all: &[Target]) -> Vec<Target> {
        let mut own: Vec<_> =
            all.iter().filter(|target| *target.file == *self.path).cloned().collect();
        own.retain(|_| all.iter().all(|target| *target.file != *self.path || !target.is_whole()));
        for line in own.iter_mut().flat_map(|target| &mut target.lines) {
            let declared = self
                .items()
                .into_iter()
                .filter(|item| item.file == self.path)
                .map(|item| item.line);
            *line = declared.filter(|declared| declared <= line).max().unwrap_or(0);
        }
        own
    }

    fn select(&mut self, vm: &mut Vm<'_>, runner: &Ruby, shared: &Shared) -> Raising<()> {
        let (targets, selection, name) =
            (self.targets(&shared.targets), &shared.selection, self.name.clone());
        self.retain(&mut |example, _, around| {
            let standing =
                list(vm, runner, name!("standing"), std::slice::from_ref(&example.object))?;
            let [is_possible, is_allowed, is_tagged] = [0, 1, 2].map(|at| standing[at].is_truthy());
            let has_failed =
                |ids: &rustc_hash::FxHashSet<_>| ids.contains(&format!("{name}[{}]", example.id));
            if !is_possible || !shared.failures.as_ref().is_none_or(has_failed) {
                return Ok(None);
            }
            if !selection.descriptions.is_empty() {
                let description = text(vm, &example.object, name!("full_description"))?;
                if !selection.descriptions.iter().any(|part| description.contains(part)) {
                    return Ok(None);
                }
            }
            // What is named by its place runs whatever its tags are.
            let is_named =
                |target| around.iter().chain([&example]).any(|item| item.is_named(target));
            Ok(if targets.is_empty() {
                is_allowed.then_some(is_tagged)
            } else {
                targets.iter().any(is_named).then_some(true)
            })
        })
    }
}

/// The files that have selected examples, in the order in which they were loaded.
pub(crate) fn read(vm: &mut Vm<'_>, runner: &Ruby, shared: &Shared) -> Raising<Vec<File>> {
    let mut files = indexmap::IndexMap::new();
    for group in list(vm, runner, name!("groups"), &[])? {
        let group = Group::read(vm, group)?;
        let file = files.entry(group.item.file).or_insert_with_key(|&path| {
            let name = path::below(&path, &shared.root)
                .map_or_else(|| path.to_string(), |rest| format!("./{rest}"));
            File { path, name, groups: Vec::new() }
        });
        file.groups.push(group);
    }
    let mut files: Vec<_> = files.into_values().collect();
    files.iter_mut().try_for_each(|file| file.select(vm, runner, shared))?;
    let is_lenient = vm.call(runner, name!("runs_all_if_none_is_tagged"), &[])?.is_truthy();
    if !is_lenient || files.iter().any(|file| file.size().1 > 0) {
        files.iter_mut().try_for_each(|file| {
            file.retain(&mut |_, is_tagged, _| Ok(is_tagged.then_some(true)))
        })?;
    }
    files.retain(|file| !file.groups.is_empty() && !shared.unreached.contains(file.path.as_str()));
    Ok(files)
}
