Feature: Playback, as a tester wrote it

  Background:
    Given the system starts in "Standby"
    When "Power.On" happens
    And "Remote.Play" happens

  Scenario: Switching off stops the tape
    When "Power.Off" happens
    And "Power.On" happens
    Then the state is "VCR: stopped"

  Scenario Outline: The volume keys work in sound mode
    When "Remote.Mode" happens
    And "<key>" happens
    Then the variable "volume" is <volume>

    Examples:
      | key               | volume |
      | Remote.VolumeUp   | 2      |
      | Remote.VolumeDown | 0      |
