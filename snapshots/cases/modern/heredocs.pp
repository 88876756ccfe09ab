$port = 80
notice(@("CONF"/tL), @(END:json))
    listen\t${port} \
      default
    |- CONF
  {"a": 1}
  END
