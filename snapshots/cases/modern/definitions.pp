type Port = Integer[1, 65535]
class base { define site(Port $port = 80) { notify { "${title}:${port}": } } }
class web inherits base { base::site { 'www': } }
node /^web/, web.example.com, default { include web }
