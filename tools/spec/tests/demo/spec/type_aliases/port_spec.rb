require 'spec_helper'

describe 'Demo::Port' do
  context 'passes' do
    it { is_expected.to allow_values(1, 65_535) }
    it { is_expected.not_to allow_value('80') }
  end

  context 'fails' do
    it { is_expected.to allow_values(1, 0) }
  end
end
