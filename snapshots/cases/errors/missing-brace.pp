class web {
  if $tls {
    include tls
  include base
}
