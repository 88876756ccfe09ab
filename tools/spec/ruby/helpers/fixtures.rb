# What puppetlabs_spec_helper and voxpupuli-test both do: the modules are those of `spec/fixtures`.

require 'rspec-puppet'

::RSpec.configure do |configuration|
  configuration.environmentpath = File.expand_path('spec')
  configuration.module_path = [File.expand_path('spec/fixtures/modules'), *ENV.fetch('MODULEPATH', nil)].join(':')
  configuration.strict_variables = ENV['STRICT_VARIABLES'] != 'no'
end
$LOAD_PATH.concat(Dir[File.expand_path('spec/fixtures/modules/*/spec/lib')])

class ::Object
  private

  def param_value(subject, type, title, name) = subject.resource(type, title).parameters[name.to_sym]

  def verify_contents(subject, title, lines)
    expect(param_value(subject, 'file', title, :content).split("\n") & lines).to match_array(lines.uniq)
  end
end
