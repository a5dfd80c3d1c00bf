description: Recorded by ucl-conformance record
fixtures: false
state:
  workflow: null
  todos:
    - id: "1"
      subject: Write the docs
      status: pending
  goal: null
  plan:
    mode: act
    isPlanMode: false
    hasPlan: false
    text: ""
    handoffStatus: none
  teammates: []
  swarm: null
  approvalMode: acceptEdits
tools:
  greet:
    description: Greets someone
    parameters:
      type: object
      properties:
        name:
          type: string
      required:
        - name
    guiCallable: true
    mutating: true
    owner: manners
    cases:
      - args:
          name: Zoë
        delayMs: 43
        result:
          content:
            - type: text
              text: Hello, Zoë
          details: {}
      - args:
          name: nobody
        error:
          code: tool_error
          status: 500
          message: Nobody is there
    error:
      message: No call with these arguments was recorded
  next_ticket:
    description: ""
    parameters:
      type: object
      properties: {}
    guiCallable: true
    mutating: true
    owner: scenario
    cases:
      - args: {}
        sequence:
          - delayMs: 20
            result:
              content:
                - type: text
                  text: First
              details:
                id: 1
          - progress:
              - step: looking
            events:
              - name: ticket.closed
                payload:
                  id: 1
            result:
              content:
                - type: text
                  text: Second
              details: {}
    error:
      message: No call with these arguments was recorded
  deploy:
    description: ""
    parameters:
      type: object
      properties: {}
    guiCallable: true
    mutating: true
    owner: scenario
    cases:
      - args: {}
        error:
          code: permission_denied
          status: 403
          message: Not on a Friday
    error:
      message: No call with these arguments was recorded
  add_todo:
    description: ""
    parameters:
      type: object
      properties: {}
    guiCallable: true
    mutating: true
    owner: scenario
    cases:
      - args: {}
        state:
          todos:
            - id: "1"
              subject: Write the docs
              status: completed
            - id: "2"
              subject: Ship
              status: pending
        events:
          - name: todo.updated
            payload:
              count: 2
              tasks:
                - id: "1"
                  subject: Write the docs
                  status: completed
                - id: "2"
                  subject: Ship
                  status: pending
          - name: state.changed
            payload:
              revision: 1
              subsystem: todo.updated
              subsystems:
                - todo.updated
        result:
          content:
            - type: text
              text: Added
          details: {}
    error:
      message: No call with these arguments was recorded
  hidden:
    description: ""
    parameters:
      type: object
      properties: {}
    guiCallable: false
    mutating: true
    owner: scenario
