//! Random edits to a site, with the diff held against a plain comparison of all that agents receive.
//!
//! `EDITS=1000 SEED=7 cargo test -p bunraku-diff --test edits` goes further than the default.

mod received;
mod site;

use std::path::Path;
use std::process::Command;

use bunraku_diff::{Diff, DiffOptions, Findings, Format, NodeState};
use bunraku_primitives::random::Random;
use bunraku_project::fleet::{Selection, Workers};
use bunraku_project::{NodeOptions, ProjectOptions};
use site::Site;

/// After so many rounds the last edits are committed, and the next ones start from there.
const ROUNDS_PER_COMMIT: u64 = 4;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn commit(root: &Path) {
    for line in ["init -q", "add -A", "-c user.name=T -c user.email=t@example.com commit -qm edit"]
    {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        assert!(git.current_dir(root).args(line.split(' ')).status().unwrap().success());
    }
}

#[test]
fn unchanged_is_never_wrong_and_skipping_changes_no_report() {
    let folder = tempfile::tempdir().unwrap();
    let root = &folder.path().canonicalize().unwrap();
    let at = |name: &str| Some(root.join(name).to_str().unwrap().to_owned());
    let project = ProjectOptions { environment: at(""), ..ProjectOptions::default() };
    let nodes = || NodeOptions { facts: at("facts"), ..NodeOptions::default() };
    let (selection, workers) =
        (&Selection::default(), &Workers { threads: 2, ..Workers::default() });
    let fresh = |compiles_twice| {
        let diff =
            Diff::open(project.clone(), &DiffOptions { compiles_twice, ..DiffOptions::default() });
        diff.unwrap().run(nodes(), selection, workers).unwrap()
    };

    let (mut chance, rounds) = (Random::new(setting("SEED", 1)), setting("EDITS", 32));
    let (mut committed, mut edited, mut round) = (Site::new(), Site::new(), 0);
    committed.write(root);
    commit(root);
    let mut before = received::all(root, &project, nodes());
    let (mut compiles, mut changed, mut unchanged) = ([0; 3], 0, 0);
    // A watch runs through all rounds. Each report is checked, and then the next edit is made.
    let check_and_edit = |watched: bunraku_model::Result<Findings>| {
        let all = [fresh(true), fresh(false), watched.unwrap()];
        let [whole, skipping, watched] = all.each_ref().map(|it| it.report.render(Format::Json));
        assert_eq!(whole, skipping, "round {round}");
        assert_eq!(whole, watched, "round {round}");
        compiles.iter_mut().zip(&all).for_each(|(sum, findings)| *sum += findings.compiles);
        let after = received::all(root, &project, nodes());
        for (node, state) in all[0].report.node_states() {
            let (old, new) = (before[node].as_ref().unwrap(), after[node].as_ref().unwrap());
            if state == NodeState::Unchanged {
                assert_eq!(old.work, new.work, "{node} in round {round}");
                unchanged += 1;
            } else {
                assert_ne!(old, new, "{node} in round {round}: {whole}");
                changed += 1;
            }
        }

        round += 1;
        let is_sound = all[0].report.failures.is_empty();
        if round % ROUNDS_PER_COMMIT == 0 && is_sound {
            commit(root);
            (committed, before) = (edited.clone(), after);
        }
        edited = committed.clone();
        (0..=chance.below(3) / 2).for_each(|_| edited.edit(&mut chance));
        edited.write(root);
        // An edit can leave all as it was, and the watch would then wait for ever.
        std::fs::write(root.join(format!("round-{round}")), "").unwrap();
        round <= rounds
    };
    Diff::watch(
        project.clone(),
        &DiffOptions::default(),
        |_| Ok(nodes()),
        selection,
        workers,
        check_and_edit,
    )
    .unwrap();
    println!("{changed} changed, {unchanged} unchanged, compiles: {compiles:?}");
    assert!(changed > rounds / 2 && unchanged > rounds / 2, "{changed} and {unchanged}");
    assert!(compiles[2] < compiles[1] && compiles[1] < compiles[0], "{compiles:?}");
}
