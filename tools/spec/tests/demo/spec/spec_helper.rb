# The second description of each example says how it must end.
require 'voxpupuli/test/spec_helper'

add_custom_fact :role, 'web', confine: 'debian-12-x86_64'

shared_examples 'a port' do |port:|
  it { is_expected.to contain_file('/etc/demo/demo.conf').with_content(/^port #{port}$/) }
end

RSpec::Matchers.define :be_a_multiple_of do |factor|
  match { |actual| (actual % factor).zero? && actual > (@least || 0) }
  chain(:above) { |least| @least = least }
end
