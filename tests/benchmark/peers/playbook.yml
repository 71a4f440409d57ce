# The same job in Ansible. It keeps no state and no backups, and takes no lock.
- hosts: all
  vars:
    folder: "{{ home }}/.claude"
    ansible_remote_tmp: "{{ home }}/.ansible"
  tasks:
    - ansible.builtin.shell: command -v jq
      register: jq
      changed_when: false
      failed_when: false

    - ansible.builtin.package: {name: jq}
      become: true
      when: jq.rc != 0

    - ansible.builtin.template:
        src: statusline.sh.j2
        dest: "{{ folder }}/statusline.sh"
        mode: "0755"

    - ansible.builtin.shell: |
        set -e
        {% for text in inputs %}
        echo {{ text | quote }} | {{ folder }}/statusline.sh | grep -q {{ label }}
        {% endfor %}
      changed_when: false

    - ansible.builtin.slurp:
        src: "{{ folder }}/settings.json"
      register: settings

    - ansible.builtin.copy:
        content: "{{ settings.content | b64decode | from_json | combine({'statusLine': line}) | to_nice_json }}"
        dest: "{{ folder }}/settings.json"
      vars:
        line: {type: command, command: "{{ folder }}/statusline.sh"}
