<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.fanfold</groupId>
  <artifactId>fanfold-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>Fanfold for Java</name>

  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <modules>
    <module>fanfold-worker</module>
    <module>fanfold-spring-boot-starter</module>
    <module>example</module>
    <module>conformance</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>8</maven.compiler.release>
    <oldest-boot.version>2.7.18</oldest-boot.version>
    <newest-boot.version>4.2.0</newest-boot.version>
    <jackson.version>2.23.0</jackson.version>
    <!-- The last line of Logback that runs on Java 8. -->
    <logback.version>1.3.16</logback.version>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <parameters>true</parameters>
            <proc>none</proc>
            <showWarnings>true</showWarnings>
            <compilerArgs>
              <!-- The two that are off speak of the JDK's support for Java 8 and of other people's jars. -->
              <arg>-Xlint:all,-options,-classfile</arg>
              <arg>-Xdoclint:all,-missing</arg>
              <arg>-Werror</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>license-maven-plugin</artifactId>
          <version>2.7.1</version>
          <!-- What the SDK brings into a user's program. The licences are spelled as their poms spell them. -->
          <configuration>
            <includedScopes>compile,runtime</includedScopes>
            <includeOptional>false</includeOptional>
            <force>true</force>
            <failOnMissing>true</failOnMissing>
            <failOnBlacklist>true</failOnBlacklist>
            <includedLicenses>
              <includedLicense>Apache-2.0</includedLicense>
              <includedLicense>The Apache Software License, Version 2.0</includedLicense>
              <includedLicense>MIT</includedLicense>
              <includedLicense>MIT License</includedLicense>
            </includedLicenses>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <palantirJavaFormat>
                <version>2.103.0</version>
              </palantirJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
