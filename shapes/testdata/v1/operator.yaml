version: 1
operator: widget-operator
repository: example/widget-operator
versions: [1.2.0, 1.3.0, 1.4.0]
charts:
  - name: widget-operator
    installs: {0.8.0: 1.2.0, 0.9.0: 1.3.0, 0.11.0: 1.4.0}
images: [example/widget-operator]
