# show=edges
$tier = 'unknown'
class report { notify { "tier ${tier}, top ${::tier}": } }
node 'db.example.com' { fail('another node') }
node /^(web)\./ {
  $tier = $1
  include report
}
node default { fail('not reached') }
