require 'spec_helper'

describe 'web' do
  let(:node) { 'web2.example.com' }

  it { is_expected.to compile.with_all_deps }
  it { is_expected.to contain_file('/etc/web/web.conf').with_content(/^workers 4;$/) }
  it { is_expected.to contain_file('/etc/web/sites/www-example-com.conf').that_notifies('Exec[reload web]') }

  context 'with a port that is out of range' do
    let(:params) { { sites: { 'shop.example.com' => { 'port' => 0 } } } }

    it { is_expected.to compile.and_raise_error(/parameter 'port' expects an Integer\[1, 65535\] value/) }
  end
end
