<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS profile for the two ends of the radio link: the decision node and the ground station.
  The defaults suit a wire. They send an alert as one datagram, which is lost whole when any of its
  dozen packets is, and they ask only every three seconds what has arrived.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="radio" is_default_profile="true">
    <rtps>
      <propertiesPolicy>
        <properties>
          <property>
            <name>fastdds.max_message_size</name>
            <value>1400</value>
          </property>
        </properties>
      </propertiesPolicy>
      <builtin>
        <discovery_config>
          <!-- Until its lease ends, a dead ground station holds back the alerts owed to its heir. -->
          <leaseDuration><sec>10</sec></leaseDuration>
          <leaseAnnouncement><sec>1</sec><nanosec>0</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
  <data_writer profile_name="radio_writer" is_default_profile="true">
    <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>300000000</nanosec></heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
