version: 1
operator: widget-operator
apiVersion: example.com/v1
kind: Widget
sources:
  controller: {repository: example/widget-operator, tag: v1.4.0, file: internal/controller/widget.go}
  crd: {repository: example/widget-operator, tag: v1.4.0, file: config/crd/widgets.yaml}
show: [Ready]
fields:
  source: crd
  complete: true
  types:
    status.conditions[].type: string
    status.conditions[].status: string
    status.conditions[].reason: string
    status.conditions[].message: string
values:
  status.conditions[].type: {complete: true, written: [Ready]}
  status.conditions[].reason:
    complete: true
    written: [Running, BackendDown, Suspended, {value: InvalidSpec, since: 1.3.0}]
base:
  spec: {size: 1}
shapes:
  - id: no-status
    class: progressing
    meaning: Created, and not yet seen by the operator.
    evidence: [{source: controller, line: 61}]
    object: {}
  - id: running
    class: healthy
    meaning: The widget serves.
    evidence: [{source: controller, line: 140}]
    object:
      status:
        conditions: [{type: Ready, status: "True", reason: Running}]
  - id: backend-down
    class: retrying
    meaning: The backend did not answer; the error is returned and retried with backoff.
    evidence: [{source: controller, line: 98}]
    object:
      status:
        conditions: [{type: Ready, status: "False", reason: BackendDown}]
  - id: invalid-spec
    class: terminal
    meaning: The spec cannot work, and the operator waits for an edit.
    since: 1.3.0
    evidence: [{source: controller, line: 75}]
    object:
      status:
        conditions: [{type: Ready, status: "False", reason: InvalidSpec}]
  - id: suspended
    class: paused
    meaning: Reconciliation is suspended.
    when: [{spec.suspend: [true]}]
    evidence: [{source: controller, line: 66}]
    object:
      spec: {suspend: true}
      status:
        conditions: [{type: Ready, status: "False", reason: Suspended}]
stories:
  - name: first rollout
    steps: [{shape: no-status}, {shape: running}]
  - name: backend blip
    steps: [{shape: backend-down, for: 20s}, {shape: running}]
