# dialect=3.2
node default { }
node base { $role = base notify { base: } }
node /^db/, 'mail.example.com', web inherits base { notify { web: message => $role } }
