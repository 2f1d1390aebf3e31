use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::{clean, read};
use crate::internal::model::Action;

#[test]
fn deep_nesting_is_too_large() {
    let states: String = (0..1000).map(|level| format!("state S{level} {{\n")).collect();
    let path = format!("[*] --> {}a", "a.".repeat(1000));
    let partitions = format!("(*) --> a\n{}", "partition P {\n".repeat(1000));
    for text in [states, path, partitions, "if (a) then\n".repeat(1000), "fork\n".repeat(1000)] {
        let read = read(&text);
        assert!(read.models.is_empty() && read.problems()[0].starts_with("too-large"));
    }
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    assert_eq!(clean(&":a;\n".repeat(100_000)).model().edge_count(), 99_999);
}

const SAMPLES: [&str; 4] = [
    "@startuml é\nstart\n|#red|Ü| ü\n' @req É\npartition \"Ж\" {\nif (é) then (ü\nö)\n:**é**\\nü; <<object>>\n(ñ) elseif (ж) is (é) then\n\
     -> é;\n(É)\ndetach\nendif\n}\nrepeat :é;\n(é) backward :ü; (ö)\nrepeat while (é) is (ü) not (ö)\nfork\n:é]\nfork again\n\
     goto é\nend fork\nlabel é\nswitch (é)\ncase (ü)\nendswitch\nnote left\né\nend note\n@enduml",
    "[*] --> É\nstate \"é\" as É <<x>> #red {\nÜ -[#red]up-> É.ö : <b>é [ü < 1] / ö\n--\n[H] <-- ==Ж==\n}\nÉ : entry / é\\nü\n/' é '/ É --> \\\nÜ[H*]",
    "(*) --> \"é\nü\" as É\nif \"é\" then\n-->[ü] ===Ж===\nelse\npartition É {\n--> é ü in Ö\n}\nendif\n--> (*)",
    "!define É üüü\n!define F(é) é --> É : é [é]\n!$é = \"ö\" + %strlen(\"é\")\n!procedure $p($a)\nÜ --> $a : éé / $é\n!endprocedure\n\
     !if $é\n[*] --> É : É [É] / É\n!endif\nF(Ж)\n$p(\"é\")\n!include main.puml!0",
];

const INSERTS: [&str; 28] = [
    "", "\n", "\r\n", " ", "é", "語", "\u{a0}", "“", "\"", "'", ":", ";", "(", ")", "[", "]", "{", "}", "<",
    ">", "-", "#", "\\", "|", "!", "$", ".", "É",
];

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn mutated_text_keeps_spans_whole_and_ids_distinct(
        sample in select(&SAMPLES[..]),
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, select(&INSERTS[..])), 0..8),
    ) {
        let mut chars: Vec<char> = sample.chars().collect();
        for (at, removed, inserted) in edits {
            let at = at.index(chars.len());
            chars.splice(at..(at + removed).min(chars.len()), inserted.chars());
        }
        let text = String::from_iter(chars);
        let read = read(&text);
        let mut spans: Vec<_> = read.diagnostics.iter().map(|problem| problem.span).collect();
        for model in &read.models {
            spans.push(model.span());
            let mut ids = std::collections::BTreeSet::new();
            for (_, node) in model.nodes() {
                prop_assert!(ids.insert(&node.id), "two nodes are {}", node.id);
                spans.extend(node.mentions.iter().chain([&node.span]));
            }
            for (_, edge) in model.edges() {
                let effects = edge.details().actions.iter().filter_map(|it| if let Action::Effect(text) = it { Some(text) } else { None });
                spans.extend(edge.event.iter().chain(&edge.guard).chain([&edge.label]).chain(effects).map(|it| it.span));
                spans.push(edge.span);
            }
        }
        for span in spans {
            prop_assert!(text.get(span.range()).is_some(), "{span:?} in {text}");
        }
    }
}
