# A Ray cluster on AWS: `ray up infra/ray-cluster.yaml`. Put in your own image and instance profiles.
# The profile needs iam-policy.json, and the head's also needs Ray's rights to start nodes.
# Ray does not authenticate its clients by default, so keep the nodes in a private subnet.
cluster_name: formnlu
max_workers: 9
idle_timeout_minutes: 10

provider:
  type: aws
  region: ap-southeast-2
  use_internal_ips: true

auth:
  ssh_user: ubuntu

docker:
  image: YOUR_REGISTRY/formnlu:cuda # the same version as the command that drives the run
  container_name: formnlu

head_node_type: head
available_node_types:
  head:
    resources: { CPU: 0 } # its cores are for the flow, which lands the batches
    node_config:
      InstanceType: m7a.xlarge
      IamInstanceProfile: { Name: formnlu-head }
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: { VolumeSize: 140 }
  cpu:
    min_workers: 2
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: c7a.4xlarge
      IamInstanceProfile: { Name: formnlu }
      BlockDeviceMappings: *disk
      InstanceMarketOptions: { MarketType: spot } # a lost node costs only its batches' time
  gpu: # a run asks for GPUs only if the cluster has one when it starts
    min_workers: 0
    max_workers: 1
    resources: {}
    node_config:
      InstanceType: g5.4xlarge
      IamInstanceProfile: { Name: formnlu }
      BlockDeviceMappings: *disk

setup_commands: [] # the image has everything
head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
