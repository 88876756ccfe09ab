# dialect=0.16
node other { }
node base { file { "/base": mode => 1 } }
node web 'db.example.com' inherits base { file { "/web": mode => 2 } }
