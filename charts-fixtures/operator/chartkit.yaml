version: 1

vendor:
  - name: jobqueue
    source: ../upstream/jobqueue-{version}
    version: 1.0.0
    path: chart/charts/jobqueue
    exclude: [README.md]

charts:
  - path: chart
    kubeVersion: 1.33.0
    profiles:
      - name: production
        set:
          global.certManager: true
          global.registry: mirror.example.com
        expect:
          - {each: container, field: image, prefix: mirror.example.com/}
          - {each: object, field: spec.endpoints.*.tlsConfig.insecureSkipVerify, absent: true}

pins:
  jobqueue:
    - gomod: example.com/jobqueue
    - vendor: jobqueue
    - image: jobqueue/controller
    - {file: chart/values.yaml, key: jobqueue.image.tag}
