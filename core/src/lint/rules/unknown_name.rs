use super::Rule;

pub(super) const RULE: Rule = Rule::new(
    "A name that the model does not declare",
    "\
A guard, an effect or an annotation names a variable, a node, an event or a diagram that does not exist. Such a
guard counts as prose: it may go either way, and its tests get no input values.

    @startuml
    ' @input age: int 0..120
    [*] --> Form
    Form --> Accepted : submit [age >= 18 && income > 1000]
    @enduml

Correct the spelling, or declare the name: `@input income: int 0..5000` for a value that the tester chooses,
`@var` for one that the model holds. An unknown annotation is only a hint, and is read as a plain comment.
",
);
