apiVersion: v2
name: operator
description: An operator that ships jobqueue as a patched subchart.
version: 0.1.0
appVersion: v0.1.0
dependencies:
  - name: jobqueue
    version: 1.0.0
    repository: ""
    condition: jobqueue.enabled
