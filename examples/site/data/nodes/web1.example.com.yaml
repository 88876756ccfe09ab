web::sites:
  status.example.com:
    port: 8080
