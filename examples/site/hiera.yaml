version: 5
hierarchy:
  - name: Each node
    path: "nodes/%{trusted.certname}.yaml"
  - name: All nodes
    path: common.yaml
