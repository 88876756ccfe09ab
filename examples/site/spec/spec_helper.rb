require 'rspec-puppet'

RSpec.configure do |c|
  c.module_path = 'modules'
  c.hiera_config = 'hiera.yaml'
  c.default_facts = { processors: { count: 2 } }
end
