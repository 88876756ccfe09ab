class web (Port $port = 80) {
  class logs {}
  define vhost () {}
}
function label(String $text) { "${datacenter}-${text}" }
