schedule: 0 0 2 * * *
timezone: Europe/Rome
script_path: f/freshet/crawl
is_flow: false
args:
  baseUrl: http://freshet:8080
  token: $var:f/freshet/token
enabled: true
