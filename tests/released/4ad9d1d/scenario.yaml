description: A scenario that the release played
fixtures: false
state:
  todos: [{ id: "1", subject: Write the docs, status: pending }]
  approvalMode: acceptEdits
tools:
  greet:
    description: Greets someone
    parameters: { type: object, properties: { name: { type: string } }, required: [name] }
    owner: manners
    text: Hello, {{args.name}}
    cases:
      - when: { name: nobody }
        error: { message: Nobody is there }
  next_ticket:
    delayMs: 5
    sequence:
      - result: { content: [{ type: text, text: First }], details: { id: 1 } }
      - text: Second
        progress: [{ step: looking }]
        events: [{ name: ticket.closed, payload: { id: 1 } }]
  deploy: { mutating: true, text: Deployed }
  add_todo:
    state:
      todos: [{ id: "1", subject: Write the docs, status: completed }, { id: "2", subject: Ship, status: pending }]
    text: Added
  hidden: { guiCallable: false, text: Never }
permissions:
  - { tool: dep*, action: deny, reason: Not on a Friday }
faults: { crlf: true }
timeline:
  - { atMs: 3600000, state: { goal: null } }
conversation:
  history:
    - kind: turn
      turn: { id: q, seq: 1, role: user, origin: { kind: user-input }, parts: [{ type: text, text: Hello }] }
  replies:
    - when: test
      steps:
        - reasoning: The tests will tell.
        - tool: { name: bash, input: { command: npm test }, output: 48 passed }
        - text: You said {{text}}
