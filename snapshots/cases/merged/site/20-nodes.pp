node 'db.example.com', /^db\d+/ {}
node default { include web }
notice(label('last'))
