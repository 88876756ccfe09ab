lookup_options:
  web::sites:
    merge: deep

web::admin: "root@%{facts.networking.domain}"
web::sites:
  www.example.com:
    aliases: [example.com]
