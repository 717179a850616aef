name: Città
url: https://example.org/hours
filter:
  - css:
      selector: main
      exclude: .clock
  - html2text
  - grepi: Updated
headers:
  Accept-Language: it
---
name: Shop
navigate: https://example.com/shop
enabled: false
filter:
  - xpath: //p
---
name: Disk
command: df -h
