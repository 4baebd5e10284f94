apiVersion: 1
providers:
  - name: fleetwatch
    folder: Fleetwatch
    type: file
    options:
      path: /var/lib/grafana/dashboards
