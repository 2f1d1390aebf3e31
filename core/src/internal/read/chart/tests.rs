use crate::internal::model::{Action, Edge, EdgeId, Element, Model, NodeId, Reach};
use crate::internal::read::Document;
use crate::internal::read::testing::{self, edges, nodes, problems, source};

fn plantuml(body: &str) -> Document {
    testing::read("m.puml", &format!("@startuml\n{body}\n@enduml\n"))
}

fn mermaid(body: &str) -> Document {
    testing::read("m.mmd", &format!("stateDiagram-v2\n{body}\n"))
}

fn both(body: &str) -> [Document; 2] {
    [plantuml(body), mermaid(body)]
}

fn effects(actions: &[Action]) -> String {
    let each = actions.iter().map(|action| match action {
        Action::Effect(effect) => effect.text.clone(),
        Action::If(branches) => {
            format!("if {}: {}", branches[0].0.as_ref().unwrap().text, effects(&branches[0].1))
        }
        _ => panic!("{action:?}"),
    });
    each.collect::<Vec<_>>().join(" + ")
}

/// `event|guard|effect`, and `!` for an internal transition.
fn meaning(edge: &Edge) -> String {
    let [event, guard] = [&edge.event, &edge.guard].map(|part| part.as_ref().map_or("", |part| &part.text));
    let effect = if edge.defers { "(defers)".to_owned() } else { effects(&edge.details().actions) };
    format!("{event}|{guard}|{effect}{}", if edge.reach == Reach::External { "" } else { "!" })
}

/// The meaning of every labelled arrow, and a `?` for each doubt.
fn reading(document: &Document) -> String {
    let labelled = document.models[0].edges().filter(|(_, edge)| !edge.label.text.is_empty());
    let doubts =
        document.diagnostics.iter().map(|found| if found.code.name() == "ambiguous" { "?" } else { "fault" });
    labelled.map(|(_, edge)| meaning(edge)).chain(doubts.map(str::to_owned)).collect::<Vec<_>>().join(" ; ")
}

#[track_caller]
fn check(lines: &str, expected: &str) {
    for document in both(&format!("[*] --> A\n{lines}")) {
        assert_eq!(reading(&document), expected, "{lines}");
    }
}

#[track_caller]
fn check_label(label: &str, expected: &str) {
    check(&format!("A --> B : {label}"), expected);
}

fn node(model: &Model, id: &str) -> NodeId {
    model.find_node(id).unwrap()
}

#[test]
fn event_guard_and_effect() {
    check_label("wrong [n < 2] / n = n / 2", "wrong|n < 2|n = n / 2");
    check_label("[a[0] / 2 > 1]/go", "|a[0] / 2 > 1|go");
    check_label("/ reset", "||reset");
    check_label("items[0] [ready]", "items[0]|ready|");
    check_label("go [a] [b or c]", "go|a && (b or c)| ; ?");
}

#[test]
fn a_slash_in_a_name_a_path_or_a_command() {
    for name in [
        "server/open",
        "Power (Off / On)",
        "支付（卡 / 现金）",
        "POST /jobs",
        "GET /",
        "read /etc/hosts",
        "GET /a?b=1",
    ] {
        check_label(name, &format!("{name}||"));
    }
    check_label("PUT /jobs/{id} [found] / save", "PUT /jobs/{id}|found|save");
    check_label("DELETE / remove it", "DELETE||remove it");
    check("A --> B : /help\nB --> A : /quit / bye", "/help|| ; /quit||bye ; ?");
    check_label("user types /help", "user types /help|| ; ?");
    check_label("coin /unlock", "coin||unlock ; ?");
    check("A --> B : open /home\nA --> C : open /about", "open /home|| ; open /about|| ; ? ; ?");
    check_label("coin /unlock()", "coin||unlock()");
    check_label("/n = 0", "||n = 0");
    for (label, expected) in [("/init", "||init ; ?"), ("/start", "/start|| ; ?")] {
        assert_eq!(reading(&plantuml(&format!("[*] --> A : {label}"))), expected);
    }
}

#[test]
fn a_guard_after_the_effect() {
    check_label("push / click [paid]", "push|paid|click ; ?");
    check_label("push()/n++ [a] [b]", "push()|a && b|n++ ; ?");
    check_label("push()/log()[n > 1]", "push()|n > 1|log() ; ?");
    for effect in ["list = [a]", "show items[i]", "row()[0]"] {
        check_label(&format!("push / {effect}"), &format!("push||{effect}"));
    }
}

#[test]
fn several_triggers() {
    check_label("snooze, dismiss", "snooze|| ; dismiss|| ; ?");
    check_label("a | b [g] / e", "a|g|e ; b|g|e");
    check_label("a [g] | b", "a|g| ; b||");
    check_label("set(a, b), RESET", "set(a, b)|| ; RESET||");
    for name in ["No, send a report", "1,000", "a || b", "login(user, pass)", "done,"] {
        check_label(name, &format!("{name}||"));
    }
    check("c --> B : red, green\nstate c <<choice>>", "red, green||");
}

#[test]
fn further_triggers_leave_ids_and_order_as_drawn() {
    let document = plantuml("[*] --> A\n' @req R1\nA --> B : x | y\nA --> C : y");
    let (model, further) = (&document.models[0], EdgeId(3));
    assert_eq!(model.outgoing(node(model, "A")), [1, 3, 2].map(EdgeId));
    assert_eq!((model.drawn_arrow(further), model.edge(further).drawn_label()), (EdgeId(1), "x | y"));
    assert_eq!(source(&document, model.edge(further).event.as_ref().unwrap().span), "y");
    assert_eq!(model.notes(Element::Edge(further)).requirements[0].text, "R1");
}

#[test]
fn internal_transitions() {
    check("A : bolus / log", "bolus||log!");
    check("A : tick [n < 3] / count it", "tick|n < 3|count it!");
    check("A : tick/n++", "tick||n++!");
    check("A : UP | DOWN / beep", "UP||beep! ; DOWN||beep!");
    check("Locked : lock / beep", "lock||beep!");
    check("A : STOP /", "STOP||!");
    check("A : door opened / beep", "door opened||beep! ; ?");
    check("A : go/beep\nB --> A : go", "go|| ; go||beep!");
    check("A --> A : ping [internal] [g] / pong", "ping|g|pong!");
    check("A --> A : ping / pong (internal)", "ping||pong!");
    check_label("call [internal]", "call|internal|");
}

#[test]
fn descriptions_are_no_transitions() {
    for words in [
        "/opt/bin/app",
        "TCP/IP stack",
        "see http://host/a(b)",
        "a / b / c",
        "3 / 4",
        "do / wait",
        "v = d / t",
    ] {
        check(&format!("A : {words}"), "");
    }
    check("A : waits for the first user to sign in / out", "");
    check("A : read / write", "?");
    let document = mermaid("[*] --> A\nA : Login / Signup");
    assert_eq!((&*reading(&document), &*nodes(&document.models[0])), ("?", "initial#1 A(Login / Signup)"));
}

#[test]
fn an_annotation_above_an_internal_transition_is_about_it() {
    for document in [
        plantuml("[*] --> A\n' @req R1\nA : go / x\n' @req R2\nA : entry / y"),
        mermaid("[*] --> A\n%% @req R1\nA : go / x\n%% @req R2\nA : entry / y"),
    ] {
        let model = &document.models[0];
        let elements = [Element::Edge(EdgeId(1)), Element::Node(node(model, "A"))];
        assert_eq!(elements.map(|element| &*model.notes(element).requirements[0].text), ["R1", "R2"]);
    }
}

#[test]
fn deferrals() {
    for line in ["A : stop / defer", "A : stop/defer", "A : defer / stop", "A --> A : stop / defer"] {
        check(line, "stop||(defers)!");
    }
    check("A : stop / defer\nA --> B : stop [idle]", "stop|idle| ; stop|else|(defers)!");
}

#[test]
fn entry_and_exit_effects() {
    for document in both("[*] --> A\nA : onEntry/a\nA : entry [g] / b\nA : exit / {\\n c\\n}") {
        let behaviour = document.models[0].node(NodeId(1)).behaviour.as_ref().unwrap();
        assert_eq!([effects(&behaviour.entry), effects(&behaviour.exit)], ["a + if g: b", "c"]);
    }
}

#[test]
fn history_drawn_as_a_state() {
    let read = |inside: &str, target: &str| {
        let body = format!("state W {{\n[*] --> a\n{inside}\n}}\nP --> {target}");
        both(&body).map(|document| {
            document.models[0]
                .nodes()
                .filter(|(_, it)| it.kind.is_history())
                .map(|(_, it)| it.kind.name())
                .collect::<String>()
        })
    };
    assert_eq!(read("state \"H\" as h\nh --> a", "h"), ["history"; 2]);
    assert_eq!(read("state \"H*\" as h", "h"), ["deep-history"; 2]);
    assert_eq!(read("", "W[H]"), ["history"; 2]);
    assert_eq!(read("H --> a : go", "H"), [""; 2]);
    assert_eq!(read("G --> H", "G"), [""; 2]);
}

#[test]
fn one_name_in_two_parents_is_reported_with_a_fix() {
    let body = "state R {\n[*] --> Idle\nIdle --> a\n}\nstate D {\n[*] --> Idle\nIdle --> b\n}";
    for document in both(body) {
        assert_eq!(problems(&document), "warning lost-text: Idle");
        let edits = &document.diagnostics[0].fixes[0].edits;
        let lines = edits.iter().map(|(span, new)| (document.sources.position(*span).line, &**new));
        assert_eq!(lines.collect::<Vec<_>>(), [(7, "D_Idle"), (8, "D_Idle")]);
    }
    for body in
        ["state P {\n[*] --> Off\n--\n[*] --> Off\n}", "state R {\na --> Error\n}\nstate D {\nb --> Error\n}"]
    {
        both(body).iter().for_each(|document| assert_eq!(document.diagnostics.len(), 1, "{body}"));
    }
}

#[test]
fn a_first_substate_that_is_drawn_outside_is_reported() {
    let documents = [
        plantuml("state R {\n[*] --> a\n}\na : words"),
        mermaid("state O {\nstate R {\n[*] --> a\n}\nb --> a\n}"),
    ];
    for document in documents {
        assert_eq!(problems(&document), "warning lost-text: a");
        assert_eq!(document.diagnostics[0].fixes, []);
    }
}

#[test]
fn a_state_may_be_named_as_its_id() {
    assert_eq!(nodes(&mermaid("On : On\nOn : more words").models[0]), "On");
}

#[test]
fn an_arrow_across_a_border_is_not_reported() {
    assert_eq!(problems(&plantuml("state R {\na --> b\n}\nstate D {\nb --> c\n}")), "");
    assert_eq!(problems(&plantuml("state R {\n[*] --> a\n}\nstate D {\n[*] --> b\nb --> a\n}")), "");
    assert_eq!(problems(&mermaid("state R {\n[*] --> a\na --> b\n}\nstate D {\n[*] --> b\n}")), "");
}

#[test]
fn what_sismic_prints() {
    let document = plantuml(
        "state \"root\" as root {\n[*] --> on\nstate \"on\" as on {\non : **entry** / n = 0\n\
         on : **tick** [n < 2] / n += 1\n[*] --> low\nstate \"low\" as low {\nlow --> on : 1:reset \n}\n\
         state \"H\" as back {\nback --> low\n}\n}\n}",
    );
    assert_eq!(reading(&document), "reset|| ; tick|n < 2|n += 1! ; ? ; ?");
    assert_eq!(nodes(&document.models[0]), "root{initial#1 on{initial#2 low back:history(H)}}");
}

#[test]
fn what_python_statemachine_prints() {
    let document = mermaid(
        "state \"Wash\" as wash {\n[*] --> soak\nstate \"Soak\" as soak\nsoak : shut_off / beep\nsoak --> [*]\n}\n\
         wash --> idle : Shut off [cold, !full]\nwash --> dry : Done state wash",
    );
    assert_eq!(reading(&document), "Shut off|cold, !full| ; || ; Shut off||beep!");
}

#[test]
fn what_transitions_prints() {
    let document = mermaid(
        "classDef s_default fill:white\nstate \"idle\\n- enter:\\n  + beep\\n  + blink\" as idle\nClass idle s_default\n\
         idle --> busy: warm up | go [ready & !cold]\nbusy --> busy: ping [internal] | restart",
    );
    assert_eq!(reading(&document), "warm up|| ; ping||! ; go|ready & !cold| ; restart||");
    let idle = document.models[0].node(NodeId(0));
    assert_eq!((&*idle.label, &*effects(&idle.behaviour.as_ref().unwrap().entry)), ("idle", "beep + blink"));
}

#[test]
fn what_xstate_plantuml_prints() {
    let document = plantuml(
        "state \"m\" as m {\nstate \"a\" as m.a {\n[*] --> m.a.x\nstate \"x\" as m.a.x {\n\
         m.a.x --> m.a.hist : GO\\l[ok]\\l/save\n}\nstate \"hist\" as m.a.hist {\n}\n}\n\
         state \"b\" as m.b {\n[*] --> m.b.y\nstate \"y\" as m.b.y {\nm.b.y --> m.b.y : UP\\l/save\n}\n}\n}",
    );
    assert_eq!(reading(&document), "GO|ok|save ; UP||save ; ? ; ?");
    let model = &document.models[0];
    assert_eq!(["m", "m.a.hist"].map(|id| model.node(node(model, id)).kind.name()), ["parallel", "history"]);
}

#[test]
fn what_stately_prints() {
    check_label("COIN\\nif [credit] \\ndo / count", "COIN|credit|count");
    let document = mermaid(
        "%% Generated with Stately Studio\nstate \"Gate\" as g {\n[*] --> g.a\ng.a --> g.b : always\\nif [open]\n\
         g.b --> g.b : Ring bell \\ndo / ring\nstate \"Shut\\n\\nNobody may pass\\nentry / lock\" as g.a\n}",
    );
    assert_eq!(reading(&document), "|open| ; Ring bell||ring!");
    let shut = document.models[0].node(node(&document.models[0], "g.a"));
    assert_eq!((&*shut.label, &*shut.description.join("; ")), ("Shut", "Nobody may pass; entry / lock"));
}

#[test]
fn what_stateless_prints() {
    let document = mermaid(
        "\tOnHold : On hold\n\tstate Up {\n\t\tOnHold\n\t}\n\tstate Decision1 <<choice>>\n\
         \tUp --> OnHold : Hold / Mute, Log [Is allowed]\n\tOnHold --> Decision1 : Dial [Function]\n\
         \tDecision1 --> Up : Dial [free]\n[*] --> Up",
    );
    assert_eq!(reading(&document), "Hold|Is allowed|Mute, Log ; Dial|Function| ; Dial|free| ; ?");
}

#[test]
fn what_symfony_prints() {
    let places = "allow_mixing\nstate \"sent\"\nstate \"new one\" <<initial>> <<marked>>\n";
    let machine = plantuml(&format!("{places}\"new one\" --> \"sent\": \"send\""));
    assert_eq!((&*reading(&machine), &*machine.models[0].directives.starts[0].text), ("send||", "new one"));
    let workflow = plantuml(&format!(
        "{places}agent \"file\"\n\"new one\" --> \"file\"\n\"sent\" --> \"file\"\n\"file\" --> \"sent\""
    ));
    assert_eq!(reading(&workflow), ["file|In(\"new one\") && In(\"sent\")|"; 2].join(" ; "));

    let text = "graph LR\nplace0((\"a\"))\nplace1([\"b\"])\nplace2((\"c\"))\ntransition0[\"go\"]\n\
                place1-->transition0\ntransition0-->place0\ntransition0-->place2";
    let model = &testing::clean("m.mmd", text).models[0];
    assert_eq!(nodes(model), "place0(a) place1(b) place2(c) transition0(go) fork#1");
    assert_eq!(model.directives.starts[0].text, "place1");
}

#[test]
fn what_langgraph_prints() {
    let text = "graph TD;\n__start__ --> a;\n__start__ --> b;\na --> c;\nb --> c;\nc -. &nbsp;more&nbsp; .-> c;\nc -.-> __end__;";
    let model = &testing::clean("m.mmd", text).models[0];
    assert_eq!(
        edges(model),
        "fork#1>a fork#1>b a>join#1 b>join#1 c>c(more) c>__end__ __start__>fork#1 join#1>c"
    );
}
