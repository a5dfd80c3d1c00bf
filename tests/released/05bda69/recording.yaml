description: "Recorded by ucl-conformance record"
fixtures: false
state:
  workflow: null
  todos: [{"id":"1","subject":"Write the docs","status":"pending"}]
  goal: null
  plan: {"mode":"act","isPlanMode":false,"hasPlan":false,"text":"","handoffStatus":"none"}
  teammates: []
  swarm: null
  approvalMode: "acceptEdits"
tools:
  greet:
    description: "Greets someone"
    parameters: {"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}
    guiCallable: true
    mutating: true
    owner: "manners"
    error: {"message":"No call with these arguments was recorded"}
    cases:
      - args: {"name":"Zoë"}
        result: {"content":[{"type":"text","text":"Hello, Zoë"}],"details":{}}
      - args: {"name":"nobody"}
        error: {"code":"tool_error","status":500,"message":"Nobody is there"}
  next_ticket:
    description: ""
    parameters: {"type":"object","properties":{}}
    guiCallable: true
    mutating: true
    owner: "scenario"
    error: {"message":"No call with these arguments was recorded"}
    cases:
      - args: {}
        sequence:
          - result: {"content":[{"type":"text","text":"First"}],"details":{"id":1}}
          - progress: [{"step":"looking"}]
            teammates: {"ann":{"correlationId":"ann","agent":"clerk","status":"running"}}
            result: {"content":[{"type":"text","text":"Second"}],"details":{}}
            later:
              - afterMs: 599
                events: [{"name":"ticket.closed","payload":{"id":1,"correlationId":"ann"}}]
  deploy:
    description: ""
    parameters: {"type":"object","properties":{}}
    guiCallable: true
    mutating: true
    owner: "scenario"
    error: {"message":"No call with these arguments was recorded"}
    cases:
      - args: {}
        error: {"code":"permission_denied","status":403,"message":"Not on a Friday"}
  add_todo:
    description: ""
    parameters: {"type":"object","properties":{}}
    guiCallable: true
    mutating: true
    owner: "scenario"
    error: {"message":"No call with these arguments was recorded"}
    cases:
      - args: {}
        state: {"todos":"{{values.0}}"}
        quiet: true
        result: {"content":[{"type":"text","text":"Added"}],"details":{}}
  hidden:
    description: ""
    parameters: {"type":"object","properties":{}}
    guiCallable: false
    mutating: true
    owner: "scenario"
values:
  - value:
      - {"id":"1","subject":"Write the docs","status":"completed","description":"Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words. Write down what a user must know, in plain words."}
      - {"id":"2","subject":"Ship","status":"pending"}
